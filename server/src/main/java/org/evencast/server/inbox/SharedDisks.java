package org.evencast.server.inbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.evencast.common.files.Linux;
import org.evencast.server.settings.InboxRules;

/** Warns of an inbox that other hosts can write to, where no kernel shows that a file is open. */
public final class SharedDisks {
  /** The magic numbers of statfs(2). */
  private static final Map<Long, String> REMOTE =
      Map.of(
          0x6969L, "NFS",
          0x517bL, "SMB",
          0xff534d42L, "SMB",
          0xfe534d42L, "SMB",
          0x00c36400L, "CephFS",
          0x01021997L, "9p",
          0x65735546L, "FUSE");

  /** A line of exports(5): a path, which may be quoted, and its clients with their options. */
  private static final Pattern EXPORT = Pattern.compile("\\s*(?:\"(/[^\"]*)\"|(/\\S*))(.*)");

  private static final Pattern WRITABLE = Pattern.compile("[(,-]rw\\b");
  private static final Pattern OCTAL = Pattern.compile("\\\\([0-7]{3})");

  private SharedDisks() {}

  /** What to tell the operator, if the inbox is shared and the rules take no account of that. */
  public static Optional<String> warning(Path inbox, InboxRules rules) {
    return rules.complete() == InboxRules.Complete.AUTO
            && inbox.getFileSystem().equals(FileSystems.getDefault())
        ? warning(inbox, exportTables())
        : Optional.empty();
  }

  static Optional<String> warning(Path inbox, List<Path> exportTables) {
    Path real = resolved(inbox);
    return mountOf(real)
        .map(type -> "is on a mount of " + type)
        .or(
            () ->
                exportTables.stream()
                    .flatMap(table -> writableExports(table).stream())
                    .filter(export -> real.startsWith(export) || export.startsWith(real))
                    .map(export -> "is exported by NFS as " + export)
                    .findFirst())
        .map(
            how ->
                ("the inbox %s %s, so a writer on another host that pauses may have its file sent"
                        + " unfinished; set complete = \"rename\" if all producers rename their"
                        + " files, or else complete = \"quiet\" and quiet = \"90 s\"")
                    .formatted(inbox, how));
  }

  private static Optional<String> mountOf(Path path) {
    Path there = path;
    while (there != null && !Files.exists(there)) {
      there = there.getParent();
    }
    return there != null && Linux.available()
        ? Optional.ofNullable(REMOTE.get(Linux.filesystemType(there)))
        : Optional.empty();
  }

  /** What is exported at present, and what will be once the NFS server starts. */
  private static List<Path> exportTables() {
    List<Path> tables = new ArrayList<>();
    Stream.of("/var/lib/nfs/etab", "/proc/fs/nfs/exports", "/etc/exports")
        .forEach(name -> tables.add(Path.of(name)));
    try (Stream<Path> more = Files.list(Path.of("/etc/exports.d"))) {
      more.filter(file -> file.toString().endsWith(".exports")).forEach(tables::add);
    } catch (IOException absent) {
      // Most hosts have none.
    }
    return tables;
  }

  private static List<Path> writableExports(Path table) {
    List<Path> exports = new ArrayList<>();
    try {
      String text = new String(Files.readAllBytes(table), UTF_8).replace("\\\n", " ");
      for (String line : text.lines().toList()) {
        Matcher export = EXPORT.matcher(line.replaceFirst("#.*", ""));
        if (export.matches() && WRITABLE.matcher(export.group(3)).find()) {
          String path = export.group(1) != null ? export.group(1) : export.group(2);
          exports.add(resolved(Path.of(unescaped(path))));
        }
      }
    } catch (IOException | InvalidPathException unreadable) {
      // Then there is no more to be learnt from this table.
    }
    return exports;
  }

  private static String unescaped(String path) {
    return OCTAL
        .matcher(path)
        .replaceAll(
            code ->
                Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 8))));
  }

  private static Path resolved(Path path) {
    try {
      return path.toRealPath();
    } catch (IOException notMadeYet) {
      return path;
    }
  }
}
