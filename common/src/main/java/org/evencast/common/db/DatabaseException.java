package org.evencast.common.db;

import org.evencast.common.threads.AlreadyReported;

/** Work could not be done, and has changed nothing. */
public final class DatabaseException extends RuntimeException implements AlreadyReported {
  private static final long serialVersionUID = 1;

  DatabaseException(String message) {
    super(message);
  }

  DatabaseException(String message, Throwable cause) {
    super(message, cause);
  }
}
