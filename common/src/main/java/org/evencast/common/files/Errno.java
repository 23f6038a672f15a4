package org.evencast.common.files;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.Objects;

/**
 * The system's reason for a failed file operation. The JDK gives no error number, only libc's text,
 * and that is in the language of the process's locale.
 */
public enum Errno {
  NOT_PERMITTED(1, "Operation not permitted"),
  DEVICE_FAILED(5, "Input/output error"),
  NO_MEMORY(12, "Cannot allocate memory"),
  DENIED(13, "Permission denied"),
  OTHER_FILESYSTEM(18, "Invalid cross-device link"),
  NOT_A_DIRECTORY(20, "Not a directory"),
  IS_A_DIRECTORY(21, "Is a directory"),
  INVALID_ARGUMENT(22, "Invalid argument"),
  TOO_MANY_OPEN_IN_SYSTEM(23, "Too many open files in system"),
  TOO_MANY_OPEN(24, "Too many open files"),
  NO_SPACE(28, "No space left on device"),
  READ_ONLY(30, "Read-only file system"),
  NAME_TOO_LONG(36, "File name too long"),
  INVALID_CHARACTER(84, "Invalid or incomplete multibyte or wide character"),
  OVER_QUOTA(122, "Disk quota exceeded"),
  OTHER(0, "");

  /** On Linux. */
  private final int number;

  private final String english;

  Errno(int number, String english) {
    this.number = number;
    this.english = english;
  }

  public static Errno of(IOException error) {
    String text = textOf(error);
    for (Errno errno : values()) {
      if (errno.english.equals(text)) {
        return errno;
      }
    }
    for (Errno errno : values()) {
      if (Linux.available() && Linux.errorText(errno.number).equals(text)) {
        return errno;
      }
    }
    return OTHER;
  }

  /** Whether the process or the host has run out of something, which says nothing of the file. */
  public boolean isShortage() {
    return this == TOO_MANY_OPEN || this == TOO_MANY_OPEN_IN_SYSTEM || this == NO_MEMORY;
  }

  static String textOf(IOException error) {
    return Objects.requireNonNullElse(
        error instanceof FileSystemException e ? e.getReason() : error.getMessage(),
        error.getClass().getSimpleName());
  }
}
