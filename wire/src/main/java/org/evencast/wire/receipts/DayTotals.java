package org.evencast.wire.receipts;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.evencast.wire.WireException;
import org.evencast.wire.WireReader;
import org.evencast.wire.WireWriter;

/** What one station has had of one channel on a day, or over several days added up. */
public final class DayTotals {
  public static final long DAY_MS = 86_400_000;

  /** Both ends keep 400 whole days, and the two at their edges. */
  public static final int KEPT_DAYS = 402;

  /** A day lists its longest outages, and only counts the others. */
  public static final int LISTED_OUTAGES = 8;

  /** The upper ends of the classes of latency: 1, 2, 3, 5, 7, 10, 15, 20 and so on, to 8 days. */
  private static final long[] LATENCY_MS =
      LongStream.iterate(1, decade -> decade <= 100_000_000, decade -> 10 * decade)
          .flatMap(decade -> LongStream.of(10, 15, 20, 30, 50, 70).map(step -> step * decade / 10))
          .distinct()
          .toArray();

  /** Keeps a sum of any station's numbers from overflowing. */
  private static final long MOST = 1L << 50;

  /** A time in which the station did not hear the channel. */
  public record Outage(long startSecond, long seconds) {}

  private final Map<FileOutcome, Long> files = new EnumMap<>(FileOutcome.class);
  private final long[] latencies = new long[LATENCY_MS.length];
  private final List<Outage> longest = new ArrayList<>();
  private long deliveredBytes;
  private long slowestMs;
  private long outages;
  private long outageSeconds;

  /** Days since 1970, in UTC. */
  public static long dayOf(long timeMs) {
    return Math.max(0, timeMs / DAY_MS);
  }

  /** Adds files, or with a negative count takes them back. */
  public void count(FileOutcome outcome, long count) {
    long sum = Math.min(MOST, files(outcome) + count);
    if (sum > 0) {
      files.put(outcome, sum);
    } else {
      files.remove(outcome);
    }
  }

  /** Adds the size and latency of a file that is counted as delivered. */
  public void measure(long bytes, long latencyMs) {
    int index = 0;
    while (index < LATENCY_MS.length - 1 && LATENCY_MS[index] < latencyMs) {
      index++;
    }
    latencies[index]++;
    slowestMs = Math.max(slowestMs, Math.min(MOST, latencyMs));
    deliveredBytes = Math.min(MOST, deliveredBytes + bytes);
  }

  public void addOutage(Outage outage) {
    outages++;
    outageSeconds += outage.seconds;
    longest.add(outage);
    if (longest.size() > LISTED_OUTAGES) {
      longest.remove(Collections.min(longest, Comparator.comparingLong(Outage::seconds)));
    }
  }

  public void add(DayTotals other) {
    other.files.forEach((outcome, count) -> files.merge(outcome, count, Long::sum));
    for (int i = 0; i < latencies.length; i++) {
      latencies[i] += other.latencies[i];
    }
    longest.addAll(other.longest);
    deliveredBytes += other.deliveredBytes;
    slowestMs = Math.max(slowestMs, other.slowestMs);
    outages += other.outages;
    outageSeconds += other.outageSeconds;
  }

  public long files(FileOutcome outcome) {
    return files.getOrDefault(outcome, 0L);
  }

  public long files(Predicate<FileOutcome> chosen) {
    return files.keySet().stream().filter(chosen).mapToLong(this::files).sum();
  }

  public long deliveredBytes() {
    return deliveredBytes;
  }

  /** A latency that this share of the deliveries kept to; at most one class above the true one. */
  public OptionalLong latencyMs(double share) {
    long rank = (long) Math.ceil(share * LongStream.of(latencies).sum());
    for (int i = 0; rank > 0 && i < latencies.length; i++) {
      rank -= latencies[i];
      if (rank <= 0) {
        return OptionalLong.of(
            i == latencies.length - 1 ? slowestMs : Math.min(LATENCY_MS[i], slowestMs));
      }
    }
    return OptionalLong.empty();
  }

  /** One that lasts over midnight counts on each day. */
  public long outages() {
    return outages;
  }

  public long outageSeconds() {
    return outageSeconds;
  }

  public List<Outage> longestOutages() {
    return List.copyOf(longest);
  }

  public byte[] encode() {
    WireWriter counts = new WireWriter();
    files.forEach((outcome, count) -> counts.number(outcome.code).number(count));

    int first = 0;
    int end = latencies.length;
    while (end > 0 && latencies[end - 1] == 0) {
      end--;
    }
    while (first < end && latencies[first] == 0) {
      first++;
    }
    WireWriter classes = new WireWriter().number(first);
    LongStream.of(latencies).limit(end).skip(first).forEach(classes::number);

    WireWriter listed = new WireWriter();
    longest.forEach(outage -> listed.number(outage.startSecond).number(outage.seconds));
    return new WireWriter()
        .counted(counts.toBytes())
        .number(deliveredBytes)
        .counted(classes.toBytes())
        .number(slowestMs)
        .number(outages)
        .number(outageSeconds)
        .counted(listed.toBytes())
        .toBytes();
  }

  public static DayTotals decode(byte[] bytes) throws WireException {
    WireReader reader = new WireReader(bytes);
    DayTotals totals = new DayTotals();
    for (WireReader counts = reader.counted(); counts.hasMore(); ) {
      totals.count(FileOutcome.of(counts.numberUpTo(Byte.MAX_VALUE)), bounded(counts));
    }
    totals.deliveredBytes = bounded(reader);

    WireReader classes = reader.counted();
    for (int i = classes.numberUpTo(LATENCY_MS.length); classes.hasMore(); i++) {
      if (i == LATENCY_MS.length) {
        throw new WireException("a day has too many classes of latency");
      }
      totals.latencies[i] = bounded(classes);
    }
    totals.slowestMs = bounded(reader);
    totals.outages = bounded(reader);
    totals.outageSeconds = bounded(reader);
    for (WireReader listed = reader.counted();
        listed.hasMore() && totals.longest.size() < LISTED_OUTAGES; ) {
      totals.longest.add(new Outage(bounded(listed), listed.numberUpTo((int) (DAY_MS / 1000))));
    }
    return totals;
  }

  private static long bounded(WireReader reader) throws WireException {
    return Math.min(MOST, reader.number());
  }
}
