package org.evencast.common.bucket;

import org.evencast.common.net.OutageException;
import org.jspecify.annotations.Nullable;

/** The outage of a bucket. */
public final class BucketException extends OutageException {
  private static final long serialVersionUID = 1;

  private final boolean aboutOneKey;

  public BucketException(String message, @Nullable Throwable cause) {
    this(message, cause, false);
  }

  public BucketException(String message, @Nullable Throwable cause, boolean aboutOneKey) {
    super(message, cause);
    this.aboutOneKey = aboutOneKey;
  }

  /** Whether the store answers, and may well take other keys than the one that it has refused. */
  public boolean isAboutOneKey() {
    return aboutOneKey;
  }
}
