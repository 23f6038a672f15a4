package org.evencast.common.status;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The last five minutes of a daemon's counters, so that a page has graphs as it opens. Thread-safe.
 */
public final class CounterHistory {
  /** The counter that every channel has. */
  public static final String BYTES = "bytes";

  static final Duration STEP = Duration.ofSeconds(2);
  static final int MOST_POINTS = 150;
  static final int MOST_CHANNELS = 8;

  /**
   * A daemon's numbers at one moment.
   *
   * @param counters by channel, then by name
   * @param levels numbers that are drawn as they are
   */
  public record Reading(Map<String, Map<String, Long>> counters, Map<String, Double> levels) {}

  /**
   * What happened in the {@code seconds} before {@code timeMs}.
   *
   * @param counts by how much each counter rose, over all channels
   * @param channelBytes the bytes of the busiest few channels
   */
  public record Point(
      long timeMs,
      double seconds,
      Map<String, Long> counts,
      Map<String, Long> channelBytes,
      Map<String, Double> levels) {}

  private final Deque<Point> points = new ArrayDeque<>();
  private Map<String, Map<String, Long>> previous = Map.of();
  private Map<String, Long> lastBytes = Map.of();
  private long previousNs;

  /** Begins with every counter at zero. */
  public CounterHistory(long nowNs) {
    previousNs = nowNs;
  }

  public synchronized void add(Reading reading, long nowNs, long timeMs) {
    Map<String, Long> counts = new TreeMap<>();
    Map<String, Long> bytes = new HashMap<>();
    for (Map.Entry<String, Map<String, Long>> channel : reading.counters.entrySet()) {
      Map<String, Long> before = previous.getOrDefault(channel.getKey(), Map.of());
      channel
          .getValue()
          .forEach(
              (name, value) -> {
                long earlier = before.getOrDefault(name, 0L);
                // A channel that is started again counts from zero.
                long rise = value < earlier ? value : value - earlier;
                counts.merge(name, rise, Long::sum);
                if (name.equals(BYTES)) {
                  bytes.put(channel.getKey(), rise);
                }
              });
    }
    Map<String, Long> busiest =
        bytes.entrySet().stream()
            .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
            .limit(MOST_CHANNELS)
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    if (points.size() == MOST_POINTS) {
      points.removeFirst();
    }
    points.add(
        new Point(timeMs, Math.max(1, nowNs - previousNs) / 1e9, counts, busiest, reading.levels));
    previous = reading.counters;
    previousNs = nowNs;
    lastBytes = bytes;
  }

  /** Oldest first. */
  public synchronized List<Point> points() {
    return List.copyOf(points);
  }

  /** A channel's rate in the latest step. */
  public synchronized long bitsPerSecond(String channel) {
    return points.isEmpty()
        ? 0
        : (long) (8 * lastBytes.getOrDefault(channel, 0L) / points.getLast().seconds);
  }

  /** By how much a counter has risen lately, over all channels. */
  public synchronized long rise(String counter, Duration span) {
    long sum = 0;
    double seconds = 0;
    for (Iterator<Point> back = points.descendingIterator();
        back.hasNext() && seconds < span.toSeconds(); ) {
      Point point = back.next();
      sum += point.counts.getOrDefault(counter, 0L);
      seconds += point.seconds;
    }
    return sum;
  }
}
