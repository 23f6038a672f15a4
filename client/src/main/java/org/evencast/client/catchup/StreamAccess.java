package org.evencast.client.catchup;

import java.util.concurrent.CompletableFuture;
import org.evencast.client.ledger.PartialObject;
import org.evencast.client.pipeline.Incoming;
import org.evencast.common.keys.SharedKey;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Description;
import org.evencast.wire.Layout;
import org.jspecify.annotations.Nullable;

/** What catch-up asks of a stream's live reception. Any thread may call; no call blocks. */
public interface StreamAccess {
  /** The answer to {@link #admit}. */
  sealed interface Admission {}

  /**
   * An object's place in staging, which counts against the limits until it is released.
   *
   * @param held the blocks that are there already
   * @param bytes what it counts
   */
  record Slot(long object, Incoming incoming, Layout layout, Ranges held, long bytes)
      implements Admission {}

  /** Why there is no place. */
  enum Refusal implements Admission {
    NOT_NOW,
    TOO_LARGE
  }

  /** Whether an INFO may be believed. Checking its signature takes about a millisecond. */
  boolean believes(byte[] info);

  /** The key in use on a restricted channel; null on an open one. */
  @Nullable SharedKey channelKey();

  /** Finds room for an object. */
  CompletableFuture<Admission> admit(Description description);

  /**
   * Waits until {@code in-order} lets a complete object go.
   *
   * @param onWait runs if that is not at once
   * @return false if the object is to stay in staging instead, as when the station stops
   */
  CompletableFuture<Boolean> awaitTurn(Slot slot, Description description, Runnable onWait);

  /** Frees a slot; {@code left} is what stays in staging for a later try. */
  void release(Slot slot, @Nullable PartialObject left);

  /** Has multicast wait for the objects again, and ask for them by NACK. */
  void handBack(Ranges objects);

  /** Frees the staging that the objects hold while they wait. */
  void evict(Ranges objects);
}
