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
 */
public record QueuePolicy(
    ByteSize queueSize,
    @Nullable Duration maxAge,
    int repeat,
    Duration repeatAfter,
    Duration retain,
    ByteSize retainSize) {

  public static final int MAX_REPEAT = 100;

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
}
