package org.evencast.cli.doctor;

import static org.evencast.cli.doctor.Finding.quote;

import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.units.ByteSize;

/** Whether a directory can take files. It writes none, as somebody may be watching it. */
final class DirectoryCheck {
  private static final String TOPIC = "directory";

  /** With less than this free, a disk is as good as full. */
  private static final long FULL_BYTES = 1_000_000;

  private DirectoryCheck() {}

  /** {@code wantedBytes} is how much the daemon may come to put there. */
  static Finding of(Path directory, long wantedBytes) {
    Path nearest = directory;
    while (!Files.exists(nearest, LinkOption.NOFOLLOW_LINKS) && nearest.getParent() != null) {
      nearest = nearest.getParent();
    }
    if (Files.isSymbolicLink(nearest) && !Files.exists(nearest)) {
      return Finding.fail(
          TOPIC,
          nearest + " is a link to nothing",
          "mkdir -p \"$(readlink -m " + quote(nearest) + ")\"   # or mount its disk");
    }
    if (!Files.isDirectory(nearest)) {
      return Finding.fail(
          TOPIC,
          nearest + " is a file, where a directory is needed",
          "mv " + quote(nearest) + " " + quote(nearest + ".old"));
    }
    try {
      return examine(directory, nearest, wantedBytes);
    } catch (IOException e) {
      return Finding.fail(
          TOPIC,
          DiskErrors.describe(directory, e),
          "df " + quote(nearest) + "   # check that its disk is mounted");
    }
  }

  private static Finding examine(Path directory, Path nearest, long wantedBytes)
      throws IOException {
    String user = System.getProperty("user.name");
    FileStore disk = Files.getFileStore(nearest);
    if (!Files.isWritable(nearest) || !Files.isExecutable(nearest)) {
      return disk.isReadOnly()
          ? Finding.fail(
              TOPIC,
              directory + " is on a read-only disk",
              "mount -o remount,rw \"$(stat -c %m " + quote(nearest) + ")\"")
          : Finding.fail(
              TOPIC,
              "user " + user + " may not write in " + nearest,
              "install -d -o " + quote(user) + " " + quote(directory));
    }
    ByteSize free = new ByteSize(disk.getUsableSpace());
    String makeRoom =
        "du -xh -d 2 \"$(stat -c %m " + quote(nearest) + ")\" | sort -h   # remove what can go";
    if (free.bytes() < FULL_BYTES && disk.getTotalSpace() > 0) {
      return Finding.fail(
          TOPIC, directory + " is on a full disk, with " + free + " free", makeRoom);
    }
    if (free.bytes() < wantedBytes) {
      return Finding.warn(
          TOPIC,
          "%s has %s free, but its limits allow %s"
              .formatted(directory, free, new ByteSize(wantedBytes)),
          makeRoom + ", or lower the limits");
    }
    return Finding.ok(
        TOPIC,
        "user %s can %s %s, with %s free"
            .formatted(user, nearest.equals(directory) ? "write in" : "create", directory, free));
  }
}
