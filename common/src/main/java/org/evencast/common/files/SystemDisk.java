package org.evencast.common.files;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/** The machine's own filesystems, through libc where that can be called. */
final class SystemDisk implements Disk {
  static final SystemDisk INSTANCE = new SystemDisk();

  /** ext2 to ext4, XFS, Btrfs, tmpfs, ramfs, ZFS, overlayfs, F2FS and bcachefs. */
  private static final Set<Long> LOCAL =
      Set.of(
          0xef53L,
          0x58465342L,
          0x9123683eL,
          0x01021994L,
          0x858458f6L,
          0x2fc12fc1L,
          0x794c7630L,
          0xf2f52010L,
          0xca451a4eL);

  private static final ThreadLocal<ByteBuffer> SMALL_FILE =
      ThreadLocal.withInitial(() -> ByteBuffer.allocateDirect(64 << 10));

  private SystemDisk() {}

  @Override
  public boolean isLocal(Path directory) {
    return Linux.available() && LOCAL.contains(Linux.filesystemType(directory));
  }

  /** On other filesystems than the local ones, syncfs may do nothing. */
  @Override
  public boolean flushFilesystem(Path directory) {
    return isLocal(directory) && withDescriptor(directory.resolve("."), Linux::syncFilesystem) == 0;
  }

  @Override
  public void startWriteBack(Path file, long offset, long length) {
    withDescriptor(file, fd -> Linux.startWriteBack(fd, offset, length));
  }

  @Override
  public Lease lease(Path file) throws IOException {
    int fd = Linux.open(file);
    if (fd == -Linux.EMFILE || fd == -Linux.ENFILE || fd == -Linux.ENOMEM) {
      throw new FileSystemException(file.toString(), null, Linux.errorText(-fd));
    }
    int status = fd;
    if (fd >= 0) {
      status = Linux.takeReadLease(fd);
      Linux.close(fd);
    }
    return status >= 0 ? Lease.NO_WRITER : status == -Linux.EAGAIN ? Lease.WRITER : Lease.UNKNOWN;
  }

  @Override
  public boolean readLeased(Path file, byte[] target, int offset, int size) {
    ByteBuffer buffer = SMALL_FILE.get();
    int count =
        withDescriptor(
            file, fd -> Linux.takeReadLease(fd) == -Linux.EAGAIN ? -1 : Linux.read(fd, buffer));
    if (count == size) {
      buffer.get(0, target, offset, size);
    }
    return count == size;
  }

  @Override
  public void revalidate(Path file) {
    withDescriptor(file, fd -> 0);
  }

  @Override
  public @Nullable Instant birthTime(Path path) {
    return Linux.available() ? Linux.birthTime(path) : null;
  }

  @Override
  public boolean removeEmptyDirectory(Path directory) {
    return Linux.available() && Linux.removeDirectory(directory) == 0;
  }

  @Override
  public boolean renameUnlessTaken(Path from, Path to) {
    return Linux.available() && Linux.renameUnlessTaken(from, to) == 0;
  }

  @Override
  public Path databaseFile(Path file) {
    return file;
  }

  @Override
  public Connection connect(Path databaseFile, String uriQuery, SQLiteConfig config)
      throws SQLException {
    return config.createConnection("jdbc:sqlite:" + databaseFile.toUri() + uriQuery);
  }

  /** Returns what the call does, or a negative number if the file cannot be opened. */
  private static int withDescriptor(Path file, IntUnaryOperator call) {
    int fd = Linux.available() ? Linux.open(file) : -1;
    if (fd < 0) {
      return fd;
    }
    try {
      return call.applyAsInt(fd);
    } finally {
      Linux.close(fd);
    }
  }
}
