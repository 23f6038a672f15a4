package org.evencast.server.adapt;

import org.jspecify.annotations.Nullable;

/**
 * The rate that the path to one station can take. Congestion shows the path's capacity: it is the
 * rate that still arrived. The limit then dips below that, and climbs back to it and beyond.
 *
 * <pre>
 * SEARCHING --much less arrives--> ALONE --other traffic shows--> SHARING
 *     ^-------well past the capacity--'  ^-----time for a retest---' |
 *     '-------------------------------------------------all is calm--'
 * </pre>
 */
final class PathLimit {
  private enum Mode {
    /** Tries twice what has come through. */
    SEARCHING,

    /** Stays just under the capacity, and keeps the queue empty. */
    ALONE,

    /** Leaves room for TCP, and puts up with its queue, to which it would otherwise yield all. */
    SHARING
  }

  private static final double SEARCH_GAIN = 2;

  /**
   * A search ends when the path carries less than this share. Other traffic yields to a search, so
   * a milder test would find only what that traffic had left over.
   */
  private static final double SEARCH_END = 0.65;

  /** Below this share the path is overloaded, and has not merely lost a burst by chance. */
  private static final double OVERLOADED = 0.85;

  /** This far past the capacity, that is out of date. */
  private static final double OUTDATED = 1.25;

  /** Closer than this share to a rate, the link counts as having reached it. */
  private static final double REACHED = 0.97;

  private static final double ALONE_DIP = 0.05;

  /** As TCP's. */
  private static final double SHARING_DIP = 0.3;

  /** The most of the whole capacity that is taken from other traffic. */
  private static final double SHARING_SHARE = 0.6;

  /** A climb back to the capacity takes this long at least, and four turns of the loop. */
  private static final double LEAST_CLIMB_SECONDS = 1;

  private static final double LEAST_SHARING_CLIMB_SECONDS = 0.2;

  /** The climb is convex and TCP's concave, so for an even share it must be the shorter. */
  private static final double CLIMB_OF_TCP = 0.7;

  /** A TCP flow would have filled the room that it is left within so many of its recoveries. */
  private static final double CALM_RECOVERIES = 2;

  /** A queue is drained within this time, if half of the capacity does that. */
  private static final double DRAIN_SECONDS = 0.2;

  private static final double LONGEST_QUEUE_SECONDS = 2;

  /** What looks like other traffic may be noise or our own queue, so it is tested again. */
  private static final long RETEST_US = 60_000_000;

  private static final long RETEST_STANDING_US = 20_000_000;

  /** At the ceiling, a loss above this is tested now and then for whether a dip cures it. */
  private static final double SUSPECT_LOSS = 0.005;

  final LossFloor floor = new LossFloor();
  final QueueDelay queue = new QueueDelay();

  private Mode mode = Mode.SEARCHING;
  private Company company = new Company();
  private long modeUs;

  /** What the path last carried for us, and what it carries for all its users together. */
  private double capacity;

  private double whole;

  /** How far the climb has come: 0 in the dip, and 1 at the capacity. Only reports move it. */
  private double climb;

  private double climbSeconds = LEAST_CLIMB_SECONDS;

  /** Until this time a queue is being drained. Samples from before it say nothing new. */
  private long settledUs;

  private double drainRate;

  /** When the search last gained, or other traffic last showed. */
  private long newsUs;

  /** Dips in a row after which the loss went on. */
  private int vainDips;

  private @Nullable Sample previous;

  /** The latest samples that have each lost more than usual, as one. */
  private @Nullable Sample undecided;

  boolean isSearching() {
    return mode == Mode.SEARCHING;
  }

  double rate(long nowUs) {
    return switch (mode) {
      case SEARCHING -> SEARCH_GAIN * capacity;
      case ALONE ->
          nowUs < settledUs ? drainRate : capacity * (1 + ALONE_DIP * (Math.pow(climb, 4) - 1));
      case SHARING ->
          Math.min(SHARING_SHARE * whole, capacity * (1 + SHARING_DIP * (climb * climb - 1)));
    };
  }

  /** The rate without the part that is only being tried. */
  double safeRate() {
    return Math.min(capacity, rate(settledUs));
  }

  /** Where a burst can take a whole sample, a loss is judged only once it has ended or gone on. */
  void add(Sample latest, Loop loop, long nowUs) {
    Sample sample =
        undecided != null && undecided.to().equals(latest.from())
            ? latest.after(undecided)
            : latest;
    boolean waits =
        floor.isBursty()
            && floor.surprise(latest) > 0
            && !floor.isExceededBy(sample)
            && !queue.isLasting()
            && sample.from().clockUs() >= settledUs;
    undecided = waits ? sample : null;
    if (!waits) {
      judge(sample, loop, nowUs);
    }
  }

  private void judge(Sample sample, Loop loop, long nowUs) {
    Sample before = previous != null && previous.to().equals(sample.from()) ? previous : null;
    previous = sample;
    if (sample.from().clockUs() < settledUs) {
      return;
    }
    Signs signs = Signs.of(sample, before == null ? sample : sample.after(before), floor, queue);
    if (mode == Mode.SEARCHING) {
      search(sample, signs, loop, nowUs);
    } else if (!isLossBeyondCure(sample, signs)) {
      if (mode == Mode.ALONE) {
        holdAlone(sample, signs, loop, nowUs);
      } else {
        share(sample, signs, loop, nowUs);
      }
    }
  }

  private void search(Sample sample, Signs signs, Loop loop, long nowUs) {
    boolean atCeiling = sample.sentRate() > REACHED * loop.ceiling();
    if ((signs.excessLoss() || queue.isStanding()) && (atCeiling || signs.share() < SEARCH_END)) {
      enter(Mode.ALONE, nowUs);
      dipAlone(sample, signs, loop, nowUs);
      whole = capacity;
      return;
    }
    if (!signs.excessLoss() || !floor.isKnown()) {
      floor.learn(sample, queue);
    }
    if (sample.sentRate() > 1.1 * capacity) {
      newsUs = nowUs;
    }
    capacity = Math.max(capacity, sample.sentRate());
    // A rate that stays level is held by the server's CPU, or by another station.
    if (atCeiling || nowUs - newsUs > 4e6 * loop.seconds()) {
      enter(Mode.ALONE, nowUs);
      capacity = signs.excessLoss() || queue.isStanding() ? signs.carried() : capacity;
      whole = capacity;
      climb = 1;
      climbSeconds = Math.max(LEAST_CLIMB_SECONDS, 4 * loop.seconds());
    }
  }

  /** Loss that two dips have not cured is no congestion, and becomes the floor. */
  private boolean isLossBeyondCure(Sample sample, Signs signs) {
    vainDips = signs.excessLoss() && climb == 0 && !queue.isLasting() ? vainDips + 1 : 0;
    if (vainDips >= 2) {
      vainDips = 0;
      floor.restart(sample);
      return true;
    }
    boolean byChance = !isOverloaded(signs) || (floor.mayBeBurst(sample) && !queue.isPresent());
    if (isRestrained(sample) && byChance) {
      floor.learn(sample, queue);
    }
    return false;
  }

  private void holdAlone(Sample sample, Signs signs, Loop loop, long nowUs) {
    if (isRestrained(sample)) {
      company.onRestraint(queue);
      // With the queue empty, nobody else has had the rest: the path itself has narrowed.
      whole += queue.isPresent() || signs.excessLoss() ? 0 : (capacity - whole) / 8;
    }
    if (isDropping(sample, signs) || queue.isStanding()) {
      // Bursts of loss by chance shift the rate too, and leave TCP little to gain in any case.
      if (signs.overflow() && !isOverloaded(signs) && floor.share() < SUSPECT_LOSS) {
        company.onOverflow(signs.carried() / capacity);
      }
      if (queue.isStanding()) {
        company.onDrain();
      }
      dipAlone(sample, signs, loop, nowUs);
      whole = Math.max(whole, capacity);
    } else if (sample.sentRate() > OUTDATED * capacity) {
      enter(Mode.SEARCHING, nowUs);
      capacity = sample.sentRate();
    } else if (climb > 2
        && sample.sentRate() > REACHED * loop.ceiling()
        && floor.share() > SUSPECT_LOSS) {
      dipAlone(sample, signs, loop, nowUs);
    } else {
      climb(sample, nowUs);
    }
    if (company.isThere()) {
      enter(Mode.SHARING, nowUs);
      capacity = SHARING_SHARE * whole;
      climb = 1;
      settledUs = nowUs + (long) (1e6 * loop.roundTripSeconds());
    }
  }

  private void share(Sample sample, Signs signs, Loop loop, long nowUs) {
    if (queue.isLasting() || (sample.lost() > 0 && queue.isPresent())) {
      newsUs = nowUs;
    }
    double calmSeconds = LEAST_CLIMB_SECONDS + CALM_RECOVERIES * loop.tcpRecoverySeconds(whole);
    if (nowUs - modeUs > (queue.isStanding() ? RETEST_STANDING_US : RETEST_US)) {
      enter(Mode.ALONE, nowUs);
      company.onDrain();
      dipAlone(sample, signs, loop, nowUs);
    } else if (isDropping(sample, signs)) {
      dip(signs, nowUs);
      // A flow that has just begun floods the queue for a round trip or two. That is one event.
      capacity = queue.isPresent() ? sample.sentRate() : capacity;
      settledUs += (long) (1e6 * loop.roundTripSeconds());
      climbSeconds =
          Math.max(LEAST_SHARING_CLIMB_SECONDS, CLIMB_OF_TCP * loop.tcpRecoverySeconds(capacity));
    } else if (nowUs - newsUs > 1e6 * calmSeconds) {
      enter(Mode.SEARCHING, nowUs);
      capacity = sample.sentRate();
    } else {
      climb(sample, nowUs);
    }
  }

  private boolean isRestrained(Sample sample) {
    return sample.sentRate() < REACHED * capacity;
  }

  private static boolean isOverloaded(Signs signs) {
    return signs.excessLoss() && signs.share() < OVERLOADED;
  }

  /** A policer drops with no queue, but not while we stay under its rate. */
  private boolean isDropping(Sample sample, Signs signs) {
    return signs.overflow() || isOverloaded(signs) || (signs.excessLoss() && !isRestrained(sample));
  }

  /** A limit that the link does not come near is not being tested, and so does not rise. */
  private void climb(Sample sample, long nowUs) {
    if (sample.sentRate() > rate(nowUs) / SEARCH_GAIN) {
      climb += sample.seconds() / climbSeconds;
    }
  }

  /** An outage looks like a path that carries nothing, so one dip goes only so deep. */
  private void dip(Signs signs, long nowUs) {
    capacity = Math.max(signs.carried(), signs.sent() / 4);
    climb = 0;
    settledUs = nowUs;
  }

  private void dipAlone(Sample sample, Signs signs, Loop loop, long nowUs) {
    dip(signs, nowUs);
    climbSeconds = Math.max(LEAST_CLIMB_SECONDS, 4 * loop.seconds());
    if (signs.overflow() && !isOverloaded(signs)) {
      // Each overflow cuts any TCP flow here, which needs this long to grow until it shows.
      climbSeconds = Math.max(climbSeconds, loop.tcpRecoverySeconds(capacity));
    }
    // A queue with room has gone on growing while the report was on its way.
    double growth = signs.excessLoss() ? 0 : Math.max(0, loop.linkRate() / capacity - 1);
    double queued =
        Math.min(
            LONGEST_QUEUE_SECONDS,
            queue.seconds() + growth * (nowUs - sample.to().clockUs()) / 1e6);
    double depth = Math.max(ALONE_DIP, Math.min(0.5, queued / DRAIN_SECONDS));
    drainRate = capacity * (1 - depth);
    settledUs += (long) (1e6 * queued / depth);
  }

  private void enter(Mode next, long nowUs) {
    mode = next;
    modeUs = nowUs;
    newsUs = nowUs;
    company = new Company();
  }
}
