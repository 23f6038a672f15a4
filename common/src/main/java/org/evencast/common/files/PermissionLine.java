package org.evencast.common.files;

import java.nio.file.attribute.PosixFilePermission;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One line of the list that {@code send --preserve} adds to a transfer, as in {@code 750
 * tree/bin/}. The list travels as an ordinary file, under a name that no station publishes. So one
 * that knows nothing of it records a loss, and makes nothing wrong of it.
 *
 * @param permissions they cannot express the set-id and sticky bits, so those are never passed on
 */
public record PermissionLine(String name, boolean directory, Set<PosixFilePermission> permissions) {
  /** The name under which the list travels. */
  public static final String LIST_NAME = ".evencast-permissions";

  /** These bound what a receiver holds in memory. */
  public static final int MOST_LINES = 1_000_000;

  public static final int MOST_LIST_BYTES = 64_000_000;

  private static final Pattern LINE = Pattern.compile("([0-7]{3,4}) (.+?)(/?)", Pattern.DOTALL);

  /** From the highest bit of a mode to the lowest. */
  private static final List<PosixFilePermission> BITS = List.of(PosixFilePermission.values());

  /** Reads a line without its end. Returns null if it is malformed. The name is not checked. */
  public static @Nullable PermissionLine parse(String text) {
    Matcher line = LINE.matcher(text);
    if (!line.matches()) {
      return null;
    }
    int mode = Integer.parseInt(line.group(1), 8);
    Set<PosixFilePermission> permissions = EnumSet.copyOf(BITS);
    permissions.removeIf(permission -> (mode & bitOf(permission)) == 0);
    return new PermissionLine(line.group(2), !line.group(3).isEmpty(), permissions);
  }

  /** The line without its end. */
  public String text() {
    int mode = permissions.stream().mapToInt(PermissionLine::bitOf).sum();
    return "%03o %s%s".formatted(mode, name, directory ? "/" : "");
  }

  private static int bitOf(PosixFilePermission permission) {
    return 1 << (BITS.size() - 1 - BITS.indexOf(permission));
  }
}
