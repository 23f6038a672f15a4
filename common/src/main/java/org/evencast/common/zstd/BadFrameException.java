package org.evencast.common.zstd;

/** A compressed object cannot be expanded to what its description says. */
public final class BadFrameException extends Exception {
  private static final long serialVersionUID = 1;

  public BadFrameException(String message) {
    super(message, null, false, false);
  }
}
