package org.evencast.client.core;

import org.evencast.wire.Description;

/**
 * The staging of one object. The driver carries out the calls in their order. It ends with one of
 * {@link #finish}, {@link #discard} and {@link #leave}.
 */
public interface ObjectSink {
  /** Comes once, at any time before {@link #finish}; not if the object was resumed with one. */
  void describe(Description description, byte[] info);

  /** Stores a block, or part of one, then calls {@link Block#release} whatever the outcome. */
  void write(Block block);

  /**
   * Every block and the description have been handed over: verify and publish. The driver answers
   * with {@link Stream#settled} or {@link Stream#spoiled}.
   */
  void finish();

  /** Removes what was staged. */
  void discard();

  /** The core lets go, for catch-up or a shutdown; what was staged is worth keeping. */
  void leave();
}
