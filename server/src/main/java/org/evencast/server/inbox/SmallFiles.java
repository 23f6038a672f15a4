package org.evencast.server.inbox;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.evencast.common.files.Disk;
import org.evencast.common.files.Lease;

/** Reads small files whole, without following a link. */
public final class SmallFiles {
  /** Reads a file that should have one byte fewer than {@code most}, and returns the count. */
  public interface Reader {
    int read(Path file, byte[] target, int offset, int most) throws IOException;
  }

  private SmallFiles() {}

  public static int read(Path file, byte[] target, int offset, int most) throws IOException {
    ByteBuffer into = ByteBuffer.wrap(target, offset, most);
    try (FileChannel channel = FileChannel.open(file, READ, NOFOLLOW_LINKS)) {
      int read = 0;
      while (read >= 0 && into.remaining() > 1) {
        read = channel.read(into);
      }
    }
    return into.position() - offset;
  }

  /** One descriptor serves the lease and the read, which in a flood is a sixth of the work. */
  static int readLeased(Path file, byte[] target, int offset, int most) throws IOException {
    Disk disk = Disk.of(file);
    if (disk.readLeased(file, target, offset, most - 1)) {
      return most - 1;
    }
    if (disk.lease(file) == Lease.WRITER) {
      throw new IOException(WatchedInbox.BEING_WRITTEN);
    }
    // The JDK names an error, and goes on after a short read.
    return read(file, target, offset, most);
  }
}
