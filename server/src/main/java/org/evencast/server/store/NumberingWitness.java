package org.evencast.server.store;

/** Sees, from outside the database, that a stream gives no number twice. Thread-safe. */
public interface NumberingWitness {
  /** For a cluster, whose lease does this within each transaction. */
  NumberingWitness NONE = new NumberingWitness() {};

  /** Notes how many objects have numbers, before any of them is sent. */
  default void noteNumbered(long numbered) {}

  /** If so, the stream must give no more numbers. */
  default boolean hasLapsed() {
    return false;
  }

  default void close() {}
}
