package org.evencast.server.inbox;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Set;
import org.evencast.common.files.Linux;

/** What the kernel says about a file's writers, when asked for a read lease for an instant. */
enum Lease {
  NO_WRITER,
  WRITER,
  /** Leases need Linux, a local disk, and the file's owner or CAP_LEASE. */
  UNKNOWN;

  /** ext2 to ext4, XFS, Btrfs, tmpfs, ramfs, ZFS, overlayfs, F2FS and bcachefs. */
  private static final Set<Long> LOCAL_FILESYSTEMS =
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

  /** Whether every writer is on this host. Elsewhere neither events nor leases tell the truth. */
  static boolean isLocal(Path directory) {
    return Linux.available() && LOCAL_FILESYSTEMS.contains(Linux.filesystemType(directory));
  }

  /** Throws if the process is short of descriptors or memory, which says nothing of the file. */
  static Lease probe(Path file) throws IOException {
    int fd = Linux.open(file);
    if (fd == -Linux.EMFILE || fd == -Linux.ENFILE || fd == -Linux.ENOMEM) {
      throw new FileSystemException(file.toString(), null, Linux.errorText(-fd));
    }
    int status = fd;
    if (fd >= 0) {
      status = Linux.takeReadLease(fd);
      Linux.close(fd);
    }
    return status >= 0 ? NO_WRITER : status == -Linux.EAGAIN ? WRITER : UNKNOWN;
  }
}
