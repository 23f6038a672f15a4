package org.evencast.server.inbox;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.evencast.common.files.Linux;

/** Reads small files whole, without following a link. */
public final class SmallFiles {
  private static final ThreadLocal<ByteBuffer> BUFFER =
      ThreadLocal.withInitial(() -> ByteBuffer.allocateDirect(64 << 10));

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
    ByteBuffer buffer = BUFFER.get();
    int fd = Linux.open(file);
    int count = fd;
    if (fd >= 0) {
      try {
        if (Linux.takeReadLease(fd) == -Linux.EAGAIN) {
          throw new IOException(Inbox.BEING_WRITTEN);
        }
        count = Linux.read(fd, buffer);
      } finally {
        Linux.close(fd);
      }
    }
    if (count != most - 1) {
      // The JDK names an error, and goes on after a short read.
      return read(file, target, offset, most);
    }
    buffer.get(0, target, offset, count);
    return count;
  }
}
