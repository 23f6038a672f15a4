package org.evencast.common.util;

import java.time.Duration;

/** Keeps something that happens again and again from filling the log. Thread-safe. */
public final class LogLimit {
  private final int lines;
  private final long periodNs;
  private long periodBeganNs;
  private long asked;

  /** Allows so many lines in a period, which begins with the first of them. */
  public LogLimit(int lines, Duration period) {
    this.lines = lines;
    periodNs = period.toNanos();
  }

  public synchronized boolean allows(long nowNs) {
    if (asked == 0 || nowNs - periodBeganNs >= periodNs) {
      periodBeganNs = nowNs;
      asked = 0;
    }
    return asked++ < lines;
  }
}
