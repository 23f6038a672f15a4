package org.evencast.common.threads;

import java.util.concurrent.CompletionException;

/** What {@link java.util.concurrent.CompletableFuture} lacks. */
public final class Futures {
  private Futures() {}

  /** A failure as it was thrown, without the wrapper that later stages put around it. */
  public static Throwable causeOf(Throwable failure) {
    return failure instanceof CompletionException && failure.getCause() != null
        ? failure.getCause()
        : failure;
  }
}
