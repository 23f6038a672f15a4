package org.evencast.server.queue;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import org.evencast.wire.Position;

/**
 * A channel's queue at one commit. The positions are those of a {@link Status}.
 *
 * @param queued what has not had its last pass
 * @param sent what has had it and is retained
 * @param dropped how many expired objects are still to be removed
 * @param heads for each line that is not empty, when its oldest object was queued
 * @param restingSinceUs when the next object to repeat ended its last pass, or {@link #NONE}
 * @param paused whether an operator has ordered that no pass begins
 * @param oldestId the lowest id of those that wait for a number, or {@link #NONE}
 */
public record QueueState(
    Position next,
    Position passed,
    Position retained,
    Amount queued,
    Amount sent,
    long dropped,
    Map<Line, Long> heads,
    long restingSinceUs,
    boolean paused,
    long oldestId) {
  public static final long NONE = Long.MAX_VALUE;

  /** A number of objects, with their files and bytes. */
  public record Amount(long objects, long files, long bytes) {
    /** What counts against a limit. */
    public long footprint() {
      return bytes + objects * SealedObject.DISK_OVERHEAD;
    }

    Amount plus(int objectFiles, long objectBytes) {
      return new Amount(objects + 1, files + objectFiles, bytes + objectBytes);
    }

    Amount minus(int objectFiles, long objectBytes) {
      return new Amount(objects - 1, files - objectFiles, bytes - objectBytes);
    }
  }

  /** When the oldest file was queued that waits for its first pass, or {@link #NONE}. */
  public long oldestUs() {
    return heads.entrySet().stream()
        .filter(head -> head.getKey() != Line.EXPIRED_NAMES)
        .mapToLong(Map.Entry::getValue)
        .min()
        .orElse(NONE);
  }

  /** How long the oldest file has waited for its first pass. */
  public Duration age(long nowUs) {
    return Duration.of(Math.max(0, nowUs - oldestUs()), ChronoUnit.MICROS);
  }
}
