package org.evencast.wire;

/** Bytes that are not what the format allows. It has no stack trace: bad packets must be cheap. */
public final class WireException extends Exception {
  private static final long serialVersionUID = 1;

  public WireException(String message) {
    super(message, null, false, false);
  }
}
