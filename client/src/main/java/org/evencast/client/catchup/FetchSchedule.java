package org.evencast.client.catchup;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.evencast.common.util.Ranges;

/**
 * Decides when a stream tries its catch-up service, and when it stops counting on the service or on
 * an object. It does no I/O, and is confined to the planner but for {@link #isUnreachable}.
 *
 * <pre>
 * IDLE -> WAITING for a pause and some jitter -> ATTEMPTING -> IDLE
 * </pre>
 */
final class FetchSchedule {
  /** Stations that lost the same files start at different times within this. */
  private static final long JITTER_NS = 1_000_000_000;

  /** The pause doubles from a second up to about a minute. */
  private static final int MOST_DOUBLINGS = 6;

  /** After this many fruitless attempts in a row, a service that fails counts as unreachable. */
  private static final int MOST_FAILURES = 3;

  /** A busy service will have room, and NACKs from all who wait for it would not be cheaper. */
  private static final int MOST_BUSY_FAILURES = 8;

  /**
   * A service that asks for a longer pause gets this one, so that one answer cannot end catch-up.
   */
  private static final Duration LONGEST_ASKED_PAUSE = Duration.ofMinutes(10);

  private static final int MOST_MISMATCHES = 3;

  /** How the service behaved during an attempt. */
  enum Conduct {
    ANSWERED,
    BUSY,
    FAILED
  }

  private enum Phase {
    IDLE,
    WAITING,
    ATTEMPTING,
    /** The stream is no longer received. */
    RETIRED
  }

  private final RandomGenerator random;

  /** For each object, in how many attempts in a row it has failed its hash. */
  private final Map<Long, Integer> mismatches = new HashMap<>();

  private Phase phase = Phase.IDLE;
  private long dueNs;
  private long askedPauseNs;
  private int fruitlessAttempts;
  private volatile boolean unreachable;

  FetchSchedule(RandomGenerator random) {
    this.random = random;
  }

  /**
   * Says whether to begin an attempt now, which then lasts until {@link #attemptEnded}. An
   * unreachable service is tried even with nothing to fetch, to learn when it is back.
   */
  boolean begins(boolean hasWork, long nowNs) {
    if (phase == Phase.ATTEMPTING || phase == Phase.RETIRED) {
      return false;
    }
    if (!hasWork && !unreachable) {
      phase = Phase.IDLE;
      fruitlessAttempts = 0;
      askedPauseNs = 0;
    } else if (phase == Phase.IDLE) {
      phase = Phase.WAITING;
      long pauseNs =
          fruitlessAttempts == 0 ? 0 : JITTER_NS << Math.min(fruitlessAttempts - 1, MOST_DOUBLINGS);
      dueNs =
          nowNs
              + Math.max(askedPauseNs, pauseNs / 2)
              + random.nextLong(Math.max(JITTER_NS, pauseNs / 2));
      askedPauseNs = 0;
    } else if (nowNs - dueNs >= 0) {
      phase = Phase.ATTEMPTING;
    }
    return phase == Phase.ATTEMPTING;
  }

  /** Takes note of how an attempt went. It was fruitful if it settled an object. */
  void judge(Conduct conduct, boolean fruitful) {
    boolean isBack = unreachable && conduct == Conduct.ANSWERED;
    fruitlessAttempts = fruitful || isBack ? 0 : fruitlessAttempts + 1;
    if (conduct == Conduct.ANSWERED || phase == Phase.RETIRED) {
      unreachable = false;
    } else if (fruitlessAttempts
        >= (conduct == Conduct.BUSY ? MOST_BUSY_FAILURES : MOST_FAILURES)) {
      unreachable = true;
    }
  }

  /** Puts the next attempt off by at least this, as a busy service has asked. */
  void pauseFor(Duration asked) {
    askedPauseNs = Collections.min(List.of(asked, LONGEST_ASKED_PAUSE)).toNanos();
  }

  /**
   * Takes the objects that failed their hash in an attempt, and returns those to give up. The
   * counts of the {@code undecided} stay as they are.
   */
  Ranges judgeMismatches(Ranges objects, Ranges undecided) {
    mismatches
        .keySet()
        .removeIf(object -> !objects.contains(object) && !undecided.contains(object));
    Ranges hopeless = new Ranges();
    for (long object = objects.next(0); object != Ranges.NONE; object = objects.next(object + 1)) {
      if (mismatches.merge(object, 1, Integer::sum) >= MOST_MISMATCHES) {
        hopeless.add(object);
      }
    }
    return hopeless;
  }

  /** The stream has no service, so there is none to be unreachable. */
  void noService() {
    unreachable = false;
  }

  void attemptEnded() {
    if (phase == Phase.ATTEMPTING) {
      phase = Phase.IDLE;
    }
  }

  void retire() {
    phase = Phase.RETIRED;
  }

  boolean isRetired() {
    return phase == Phase.RETIRED;
  }

  boolean isUnreachable() {
    return unreachable;
  }
}
