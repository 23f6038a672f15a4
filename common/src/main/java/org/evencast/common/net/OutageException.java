package org.evencast.common.net;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Another server is away, slow, full or refusing. That says nothing of what it holds, so the call
 * is worth making again. The message is for the operator, and holds no secret.
 */
public class OutageException extends IOException {
  private static final long serialVersionUID = 1;

  public OutageException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
