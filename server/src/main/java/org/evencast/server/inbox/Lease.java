package org.evencast.server.inbox;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import org.evencast.common.files.Linux;

/** What the kernel says about a file's writers, when asked for a read lease for an instant. */
enum Lease {
  NO_WRITER,
  WRITER,
  /** Leases need Linux, a local disk, and the file's owner or CAP_LEASE. */
  UNKNOWN;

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
