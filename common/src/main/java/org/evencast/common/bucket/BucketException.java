package org.evencast.common.bucket;

import org.evencast.common.net.OutageException;
import org.jspecify.annotations.Nullable;

/** The outage of a bucket. */
public final class BucketException extends OutageException {
  private static final long serialVersionUID = 1;

  public BucketException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
