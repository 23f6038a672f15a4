package org.evencast.client.handoff;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.evencast.client.settings.HandoffTarget;
import org.evencast.common.host.HostClock;
import org.evencast.common.threads.Supervisor;
import org.jspecify.annotations.Nullable;

/**
 * The few files of one target that are in memory: ready, under way, or ended and not yet recorded.
 * The carrier works through them without waiting for the database. After an outage it gets one file
 * at a time, with rising pauses, until one passes. Thread-safe.
 */
final class TargetQueue {
  /** Twice the highest concurrency, so that a carrier stays busy during a commit. */
  static final int WINDOW = 128;

  private static final long FIRST_PAUSE_NS = Duration.ofSeconds(1).toNanos();
  private static final long LONGEST_PAUSE_NS = Duration.ofSeconds(15).toNanos();

  /** A try that has ended, under the settings with which it began. */
  record Ended(OwedFile file, HandoffTarget target, CarryResult result) {}

  private record Assigned(HandoffTarget target, Carrier carrier) {}

  private final HostClock clock;
  private final Runnable wake;
  private final Deque<OwedFile> ready = new ArrayDeque<>();
  private final Map<OwedFile, Assigned> underWay = new LinkedHashMap<>();
  private final List<Ended> ended = new ArrayList<>();

  /** Carriers of earlier settings. Each finishes what it has begun. */
  private final List<Assigned> retired = new ArrayList<>();

  private @Nullable Assigned current;
  private @Nullable String outage;
  private long pauseNs;
  private long resumeNs;

  /** {@code wake} is told, on any thread, that there is something to {@link #collect}. */
  TargetQueue(HostClock clock, Runnable wake) {
    this.clock = clock;
    this.wake = wake;
  }

  /** Null if the settings no longer have it. */
  synchronized @Nullable HandoffTarget target() {
    return current == null ? null : current.target;
  }

  synchronized void assign(HandoffTarget target, Carrier carrier) {
    retire();
    current = new Assigned(target, carrier);
  }

  /** Starts nothing more. */
  synchronized void retire() {
    if (current != null) {
      retired.add(current);
    }
    current = null;
    outage = null;
    ready.clear();
  }

  /** Why no file passes, or null. */
  synchronized @Nullable String outage() {
    return outage;
  }

  /** Lets the next try come at once. */
  synchronized void endPause() {
    resumeNs = clock.nanos();
  }

  /** Nothing is owed any more, so nothing will show that an outage is over. */
  synchronized void forgetOutage() {
    outage = null;
  }

  synchronized boolean isFinished() {
    return current == null && retired.isEmpty() && ended.isEmpty();
  }

  synchronized boolean wantsFiles() {
    int held = ready.size() + underWay.size() + ended.size();
    return current != null
        && (outage == null ? held <= WINDOW / 2 : held == 0 && clock.nanos() - resumeNs >= 0);
  }

  /** Takes those of the due files that it does not hold yet. */
  synchronized void offer(List<OwedFile> due) {
    if (current == null || !wantsFiles()) {
      return;
    }
    // Two versions of a file must not race to one key.
    Function<OwedFile, Object> key =
        current.target.kind() == HandoffTarget.Kind.UPLOAD ? OwedFile::path : OwedFile::id;
    Set<Object> held = new HashSet<>();
    Stream.of(ready.stream(), underWay.keySet().stream(), ended.stream().map(Ended::file))
        .flatMap(files -> files)
        .forEach(file -> held.add(key.apply(file)));
    for (OwedFile file : due) {
      if (held.size() < (outage == null ? WINDOW : 1) && held.add(key.apply(file))) {
        ready.add(file);
      }
    }
    startReady();
  }

  /** Returns the tries that have ended. Record them before the next {@link #offer}. */
  List<Ended> collect() {
    List<Ended> results;
    List<Assigned> idle;
    synchronized (this) {
      results = List.copyOf(ended);
      ended.clear();
      idle = retired.stream().filter(old -> !underWay.containsValue(old)).toList();
      retired.removeAll(idle);
    }
    idle.forEach(old -> old.carrier.close());
    return results;
  }

  /** Breaks off what is under way, which is no failure. Returns the tries that ended before. */
  List<Ended> close() {
    synchronized (this) {
      retire();
      underWay.clear();
    }
    return collect();
  }

  private void startReady() {
    Assigned by = current;
    while (by != null && !ready.isEmpty() && underWay.size() < by.carrier.concurrency()) {
      OwedFile file = ready.remove();
      underWay.put(file, by);
      by.carrier.worker().execute(() -> carry(file, by));
    }
  }

  private void carry(OwedFile file, Assigned by) {
    if (mayBegin(file)) {
      try {
        Supervisor.follow(by.carrier.carry(file).thenAccept(result -> end(file, by, result)));
      } catch (IOException e) {
        end(file, by, CarryResult.of(e));
      }
    }
  }

  /** A file that waited for the carrier's thread does not run into a known outage. */
  private synchronized boolean mayBegin(OwedFile file) {
    if (isPaused()) {
      underWay.remove(file);
    }
    return underWay.containsKey(file);
  }

  private boolean isPaused() {
    return outage != null && clock.nanos() - resumeNs < 0;
  }

  private synchronized void end(OwedFile file, Assigned by, CarryResult result) {
    if (underWay.remove(file) == null) {
      return;
    }
    ended.add(new Ended(file, by.target, result));
    if (by.equals(current) && result.verdict() == CarryResult.Verdict.OUTAGE) {
      if (!isPaused()) {
        pauseNs = outage == null ? FIRST_PAUSE_NS : Math.min(2 * pauseNs, LONGEST_PAUSE_NS);
        resumeNs = clock.nanos() + pauseNs;
      }
      outage = result.cause();
      ready.clear();
    } else if (by.equals(current) && result.verdict() != CarryResult.Verdict.GONE) {
      outage = null;
    }
    startReady();
    wake.run();
  }
}
