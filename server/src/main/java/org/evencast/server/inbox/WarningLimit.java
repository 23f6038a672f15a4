package org.evencast.server.inbox;

/** Keeps a producer of thousands of odd files from filling the log. Thread-safe. */
final class WarningLimit {
  private static final int PER_MINUTE = 20;
  private static final long MINUTE_NS = 60 * Uptime.SECOND_NS;

  private long minuteEndsNs;
  private int given;

  synchronized boolean allows(long nowNs) {
    if (nowNs >= minuteEndsNs) {
      minuteEndsNs = nowNs + MINUTE_NS;
      given = 0;
    }
    return given++ < PER_MINUTE;
  }
}
