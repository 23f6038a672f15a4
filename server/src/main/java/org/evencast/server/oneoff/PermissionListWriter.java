package org.evencast.server.oneoff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.PermissionLine;
import org.evencast.common.units.ByteSize;
import org.evencast.server.intake.FileArguments;

/** Writes the list of a transfer's directories and files, each as a {@link PermissionLine}. */
public final class PermissionListWriter {
  private PermissionListWriter() {}

  /** Writes the list into the scratch directory, and returns it followed by the other files. */
  public static List<FileArguments.File> prependTo(FileArguments sources, Path scratch)
      throws IOException {
    Path list = scratch.resolve("permissions");
    try (Writer out = Files.newBufferedWriter(list, UTF_8)) {
      write(sources.directories(), true, out);
      write(sources.files(), false, out);
    } catch (IOException e) {
      throw new IOException("cannot list the permissions: " + DiskErrors.describe(list, e), e);
    }
    if (sources.directories().size() + sources.files().size() > PermissionLine.MOST_LINES
        || Files.size(list) > PermissionLine.MOST_LIST_BYTES) {
      throw new IOException(
          "--preserve takes at most %d files and directories, with %s of names; send them in parts"
              .formatted(PermissionLine.MOST_LINES, new ByteSize(PermissionLine.MOST_LIST_BYTES)));
    }
    List<FileArguments.File> all = new ArrayList<>();
    all.add(new FileArguments.File(PermissionLine.LIST_NAME, list, Files.size(list)));
    all.addAll(sources.files());
    return all;
  }

  private static void write(List<FileArguments.File> entries, boolean directories, Writer out)
      throws IOException {
    for (FileArguments.File entry : entries) {
      Set<PosixFilePermission> permissions =
          Files.getPosixFilePermissions(entry.path(), NOFOLLOW_LINKS);
      out.write(new PermissionLine(entry.name(), directories, permissions).text() + "\n");
    }
  }
}
