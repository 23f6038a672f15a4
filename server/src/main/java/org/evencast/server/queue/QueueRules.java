package org.evencast.server.queue;

import java.util.Map;
import org.evencast.server.core.Lane;
import org.evencast.server.settings.Coding;
import org.evencast.server.settings.QueuePolicy;

/**
 * What a queue may do at one moment.
 *
 * @param room for how many bytes each lane has room; none for a lane that is left out
 * @param nowUs the time of day
 */
public record QueueRules(Coding coding, QueuePolicy policy, Map<Lane, Long> room, long nowUs) {
  /** A time that lies further ahead than this was taken by a clock that has since been set back. */
  private static final long SLACK_US = 1_000_000;

  /** Whether a queue in this state has anything to do, even without news. */
  public boolean isDue(QueueState state) {
    for (Line line : state.heads().keySet()) {
      if (!state.paused() && roomIn(laneOf(line)) > 0) {
        return true;
      }
    }
    return hasExpired(state.oldestUs())
        || hasFutureTimes(state)
        || (!state.paused()
            && state.restingSinceUs() != QueueState.NONE
            && hasRested(state.restingSinceUs())
            && (roomIn(Lane.REPEAT) > 0 || policy.repeat() == 0));
  }

  static boolean isAhead(long timeUs, long nowUs) {
    return timeUs > nowUs + SLACK_US;
  }

  boolean hasFutureTimes(QueueState state) {
    return state.heads().values().stream().anyMatch(queuedUs -> isAhead(queuedUs, nowUs));
  }

  boolean hasExpired(long queuedUs) {
    return policy.maxAge() != null && queuedUs < nowUs - policy.maxAge().toNanos() / 1000;
  }

  /** A time far ahead means that the clock was set back, which must not hold up the repeats. */
  boolean hasRested(long passedUs) {
    return policy.repeat() == 0
        || Math.abs(nowUs - passedUs) >= policy.repeatAfter().toNanos() / 1000;
  }

  /** Objects go one after another in a single lane, which stock receivers need too. */
  Lane laneOf(Line line) {
    return coding.stock() || policy.keepsOrder() ? Lane.SMALL : line.lane;
  }

  long roomIn(Lane lane) {
    return room.getOrDefault(lane, 0L);
  }
}
