package org.evencast.bench.simdisk;

/**
 * The program behind a {@link DiskView}. It may meet its end, or the disk's troubles, at any call.
 */
public interface DiskUser {
  /** Producers, consumers and checkers, for which the disk always works. */
  DiskUser OUTSIDER = new DiskUser() {};

  /**
   * Comes before each call, and after a commit. It throws if the program does not live to go on.
   */
  default void step(boolean changesDisk) {}

  /**
   * The program's own time, which includes what it has waited. An outsider is after all trouble.
   */
  default long nowNs() {
    return Long.MAX_VALUE;
  }

  default void spend(long nanos) {}

  /** Draws whether something with this probability happens. */
  default boolean happens(double probability) {
    return false;
  }

  /** Whether the flush that is being called is to do nothing, as if it were not in the code. */
  default boolean skipsFlush() {
    return false;
  }

  /** The same for the commits of the database with this name. */
  default boolean skipsFlushOf(String database) {
    return false;
  }
}
