package org.evencast.common.metrics;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.evencast.common.config.Section;
import org.evencast.common.host.HostClock;
import org.evencast.common.units.Durations;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Raises the alarm of {@code expect-every} when a regular product stops. Thread-safe.
 *
 * <p>It counts the time for which the daemon has run without a file, by the clock that never steps.
 * A file in the state directory carries those counts over a restart.
 */
public final class ArrivalWatch {
  private static final Logger LOG = LoggerFactory.getLogger(ArrivalWatch.class);
  private static final String KEY = "expect-every";
  private static final String COMPLAINT = "no file for over ";

  /** The stored counts may be off by this part of an interval, which keeps writes rare. */
  private static final int STORED_PARTS = 16;

  /**
   * What is expected.
   *
   * @param route the pattern of a route; empty for any file of the channel
   */
  public record Source(String channel, String route) {
    public static Source channel(String name) {
      return new Source(name, "");
    }

    private String subject() {
      return (route.isEmpty() ? "files of channel " : "route " + route + " of channel ") + channel;
    }
  }

  private static final class Wait {
    final Metrics metrics;
    volatile Duration every;
    volatile long sinceNs;
    long storedNs;

    Wait(Metrics metrics, Duration every, long waitedNs, long nowNs) {
      this.metrics = metrics;
      this.every = every;
      sinceNs = nowNs - waitedNs;
      storedNs = waitedNs;
    }

    /** A product that keeps its rhythm is often a little late, so it gets half as long again. */
    Duration patience() {
      return every.plus(every.dividedBy(2));
    }

    boolean isOverdue(long nowNs) {
      return nowNs - sinceNs > patience().toNanos();
    }
  }

  private final Path file;
  private final HostClock clock;
  private final Health health;
  private final Metrics metrics;
  private final Map<Source, Wait> waits = new LinkedHashMap<>();

  /** What the last run had waited, in nanoseconds, until the first call of {@link #expect}. */
  private Map<Source, Long> inherited;

  private boolean mustStore;
  private boolean storing;

  /** Reads the state directory, so it belongs in a daemon's start. */
  public ArrivalWatch(Path stateDirectory, HostClock clock, Health health, Metrics metrics) {
    file = stateDirectory.resolve("expected");
    this.clock = clock;
    this.health = health;
    this.metrics = metrics;
    inherited = load(file);
  }

  /** The table's {@code expect-every}, or null. */
  public static @Nullable Duration read(Section section) {
    return section.has(KEY)
        ? section.duration(KEY, Duration.ZERO, Duration.ofSeconds(1), Duration.ofDays(366))
        : null;
  }

  /** Whether one of a daemon's problems is this alarm, which says nothing of its own cause. */
  public static boolean isAlarm(String problem) {
    return problem.contains(": " + COMPLAINT);
  }

  /** Replaces what is expected, and how often. A source that stays keeps its count. */
  public synchronized void expect(Map<Source, Duration> wanted) {
    for (Source gone : waits.keySet().stream().filter(s -> !wanted.containsKey(s)).toList()) {
      waits.remove(gone).metrics.withdraw();
      health.forget(gone.subject());
      mustStore = true;
    }
    wanted.forEach(
        (source, every) -> waits.computeIfAbsent(source, s -> begin(s, every)).every = every);
    mustStore |= !wanted.keySet().containsAll(inherited.keySet());
    inherited = Map.of();
  }

  /** A file has come. One that is not expected is ignored. */
  public synchronized void arrived(Source source) {
    Wait wait = waits.get(source);
    if (wait != null) {
      wait.sinceNs = clock.nanos();
    }
  }

  /** About once a second: raises and ends alarms, and has {@code disk} store the counts. */
  public synchronized void tick(Executor disk) {
    long nowNs = clock.nanos();
    waits.forEach(
        (source, wait) -> {
          health.update(source.subject(), wait.isOverdue(nowNs) ? complaint(wait) : null);
          // Past the alarm the count no longer matters, so a long outage costs no writes.
          long waitedNs = Math.min(nowNs - wait.sinceNs, 2 * wait.every.toNanos());
          long storedNs = Math.min(wait.storedNs, 2 * wait.every.toNanos());
          mustStore |=
              Math.abs(waitedNs - storedNs) > wait.every.toNanos() / STORED_PARTS
                  || wait.isOverdue(nowNs) != (wait.storedNs > wait.patience().toNanos());
        });
    if (mustStore && !storing) {
      mustStore = false;
      storing = true;
      waits.values().forEach(wait -> wait.storedNs = nowNs - wait.sinceNs);
      List<String> lines =
          waits.entrySet().stream().map(e -> line(e.getKey(), e.getValue().storedNs)).toList();
      disk.execute(() -> store(lines));
    }
  }

  private Wait begin(Source source, Duration every) {
    Metrics own = metrics.labelled("channel", source.channel, "route", source.route);
    Wait wait = new Wait(own, every, inherited.getOrDefault(source, 0L), clock.nanos());
    own.gauge(
        "overdue",
        "1 while a channel or route with expect-every has had no file for too long.",
        () -> wait.isOverdue(clock.nanos()) ? 1 : 0);
    return wait;
  }

  private static String complaint(Wait wait) {
    return "%s%s, though one is expected every %s"
        .formatted(COMPLAINT, Durations.format(wait.patience()), Durations.format(wait.every));
  }

  private static String line(Source source, long waitedNs) {
    return waitedNs + "\t" + source.channel + "\t" + source.route;
  }

  /** Not flushed: the worst that a power cut does is to set the counts back. */
  private void store(List<String> lines) {
    boolean failed = false;
    try {
      Files.move(Files.write(file.resolveSibling("expected.new"), lines), file, ATOMIC_MOVE);
    } catch (IOException e) {
      // The daemon's database reports trouble with the same disk.
      LOG.debug("Cannot write {}", file, e);
      failed = true;
    }
    synchronized (this) {
      storing = false;
      mustStore |= failed;
    }
  }

  private static Map<Source, Long> load(Path file) {
    Map<Source, Long> waited = new LinkedHashMap<>();
    try {
      for (String line : Files.readAllLines(file)) {
        String[] words = line.split("\t", -1);
        if (words.length == 3 && words[0].matches("\\d{1,18}")) {
          waited.put(new Source(words[1], words[2]), Long.parseLong(words[0]));
        }
      }
    } catch (NoSuchFileException e) {
      LOG.debug("Nothing was expected in the last run");
    } catch (IOException e) {
      LOG.warn("Cannot read {}, so expect-every counts from now: {}", file, e.toString());
    }
    return waited;
  }
}
