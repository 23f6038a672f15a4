package org.evencast.server.inbox;

/** A monotonic clock that starts at zero, so that its readings can be compared directly. */
final class Uptime {
  static final long MILLISECOND_NS = 1_000_000;
  static final long SECOND_NS = 1000 * MILLISECOND_NS;

  private static final long ORIGIN_NS = System.nanoTime();

  private Uptime() {}

  static long nowNs() {
    return System.nanoTime() - ORIGIN_NS;
  }
}
