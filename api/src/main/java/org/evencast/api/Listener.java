package org.evencast.api;

/**
 * Hears what becomes of files, in the order in which the ledger records it, on one thread of the
 * receiver's. It may take its time: events wait in the ledger, and reception goes on. What it
 * throws is logged, and the next event follows.
 *
 * <p>Events that it has not heard when the receiver stops come at the next start. After a crash,
 * the last few may come twice.
 */
@FunctionalInterface
public interface Listener {
  /** A file is verified and in its place. */
  void delivered(Delivery delivery) throws Exception;

  /** Files will not arrive unless a later pass or a refetch brings them. */
  default void lost(Loss loss) throws Exception {}

  /** The ledger has dropped events before they were heard, so look at the directories instead. */
  default void overflowed() throws Exception {}
}
