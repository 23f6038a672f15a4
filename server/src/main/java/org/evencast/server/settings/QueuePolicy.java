package org.evencast.server.settings;

import java.time.Duration;
import org.evencast.common.units.ByteSize;
import org.jspecify.annotations.Nullable;

/**
 * How long, and how much, a channel keeps.
 *
 * @param queueSize the most that is taken from the inbox and has not had its last pass
 * @param maxAge when a file that is still queued expires; null for never
 * @param repeat how many passes follow the first
 * @param retain how long after its last pass a file can be repaired or fetched
 * @param order which of the waiting files goes next
 */
public record QueuePolicy(
    ByteSize queueSize,
    @Nullable Duration maxAge,
    int repeat,
    Duration repeatAfter,
    Duration retain,
    ByteSize retainSize,
    Order order) {
  public static final int MAX_REPEAT = 100;

  /** The values of the key {@code order}. */
  public enum Order {
    /** Each class of size goes oldest first, and the classes share the channel. */
    BY_SIZE,
    /** One after another, whatever their sizes. */
    QUEUED,
    /** As {@link #BY_SIZE}, but newest first. */
    NEWEST
  }

  /** In the default order. */
  public QueuePolicy(
      ByteSize queueSize,
      @Nullable Duration maxAge,
      int repeat,
      Duration repeatAfter,
      Duration retain,
      ByteSize retainSize) {
    this(queueSize, maxAge, repeat, repeatAfter, retain, retainSize, Order.BY_SIZE);
  }

  public static final QueuePolicy DEFAULT =
      new QueuePolicy(
          new ByteSize(10_000_000_000L),
          null,
          0,
          Duration.ofMinutes(5),
          Duration.ofHours(1),
          new ByteSize(10_000_000_000L));

  /** For files that are sent from where they lie: a receiver may be any way behind. */
  public static final QueuePolicy KEEP_ALL =
      new QueuePolicy(
          DEFAULT.queueSize,
          null,
          0,
          DEFAULT.repeatAfter,
          Duration.ofDays(3650),
          ByteSize.parse("1000 TB"));

  /** Whether no file may overtake another, from the inbox to the air. */
  public boolean keepsOrder() {
    return order == Order.QUEUED;
  }
}
