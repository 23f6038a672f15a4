package org.evencast.common.bucket;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A bucket is away, slow, full or refusing. That says nothing of any object, so the call is worth
 * making again. The message is for the operator, and holds no secret.
 */
public final class BucketException extends IOException {
  private static final long serialVersionUID = 1;

  public BucketException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
