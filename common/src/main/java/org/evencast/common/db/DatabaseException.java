package org.evencast.common.db;

import org.evencast.common.threads.Reported;

/** Work could not be done, and has changed nothing. */
public final class DatabaseException extends RuntimeException implements Reported {
  private static final long serialVersionUID = 1;

  DatabaseException(String message) {
    super(message);
  }

  DatabaseException(String message, Throwable cause) {
    super(message, cause);
  }
}
