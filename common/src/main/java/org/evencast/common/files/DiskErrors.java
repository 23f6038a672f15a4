package org.evencast.common.files;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;

/** Words a disk error for an operator: where, what happened, and what to do. */
public final class DiskErrors {
  private DiskErrors() {}

  /** Returns one line such as "/data/a: the disk is full; free some space on it". */
  public static String describe(Path path, IOException error) {
    String where =
        error instanceof FileSystemException e && e.getFile() != null && e.getOtherFile() == null
            ? e.getFile()
            : path.toString();
    return FileNames.printable(where) + ": " + explain(error);
  }

  private static String explain(IOException error) {
    if (error instanceof AccessDeniedException) {
      return permissionDenied();
    }
    if (error instanceof NoSuchFileException) {
      return "no such file or directory; check the path and that its disk is mounted";
    }
    if (error instanceof FileAlreadyExistsException
        || error instanceof NotDirectoryException
        || error instanceof DirectoryNotEmptyException) {
      return "something else has that name; move it away";
    }
    return switch (Errno.of(error)) {
      case NO_SPACE -> "the disk is full; free some space on it";
      case OVER_QUOTA -> "the disk quota is used up; free some space or raise it";
      case READ_ONLY -> "the disk is read-only; check it and mount it for writing";
      case DENIED, NOT_PERMITTED -> permissionDenied();
      case DEVICE_FAILED -> "the disk is failing; see the kernel's log (dmesg)";
      case TOO_MANY_OPEN -> "too many files are open; raise the limit (ulimit -n)";
      case NOT_A_DIRECTORY -> "a file stands where a directory is needed; move it away";
      case IS_A_DIRECTORY -> "a directory stands where a file is needed; move it away";
      default -> FileNames.printable(Errno.textOf(error));
    };
  }

  private static String permissionDenied() {
    return "permission denied; give user " + System.getProperty("user.name") + " access to it";
  }
}
