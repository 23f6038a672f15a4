package org.evencast.common.net;

import java.util.function.LongConsumer;

/**
 * A timer that can be set again and again without allocating. Confined to the packet loop.
 *
 * <p>It rings at most once for each turn of the loop, after the sockets have been read, so even an
 * alarm that is always due cannot starve them.
 */
public final class Alarm {
  private final LongConsumer action;
  private boolean armed;
  private long deadlineNs;

  /** Only a loop makes alarms; other code calls {@link PacketLoop#newAlarm}. */
  public Alarm(LongConsumer action) {
    this.action = action;
  }

  /**
   * Rings once, when the loop's clock reaches the deadline, in place of any earlier setting. {@link
   * Long#MAX_VALUE} means never.
   */
  public void wakeAt(long deadlineNs) {
    this.deadlineNs = deadlineNs;
    armed = deadlineNs != Long.MAX_VALUE;
  }

  /** As {@link #wakeAt}, but keeps a setting that is sooner. */
  public void wakeNoLaterThan(long deadlineNs) {
    if (!armed || deadlineNs < this.deadlineNs) {
      wakeAt(deadlineNs);
    }
  }

  public void cancel() {
    armed = false;
  }

  /** The deadline, or {@link Long#MAX_VALUE} if there is none. */
  public long deadlineNs() {
    return armed ? deadlineNs : Long.MAX_VALUE;
  }

  public void ringIfDue(long nowNs) {
    if (armed && deadlineNs <= nowNs) {
      armed = false;
      action.accept(nowNs);
    }
  }
}
