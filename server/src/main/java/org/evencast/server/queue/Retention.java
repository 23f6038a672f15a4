package org.evencast.server.queue;

import java.util.ArrayList;
import java.util.List;
import org.evencast.server.settings.QueuePolicy;
import org.evencast.wire.Position;

/**
 * Decides which of a channel's sent objects are no longer kept. They go in the order of their
 * numbers. It stands beside the {@link SendQueue}, because it must go on while a full disk holds up
 * the queue's transaction.
 */
public final class Retention {
  /** Even when the disk runs out, stations get this long to ask for repair. */
  private static final long SHORTEST_US = 10_000_000;

  /** An object that has had its last pass, at {@code passedUs}, and is retained. */
  public record Kept(long id, long size, int files, long passedUs, Position end) {}

  /**
   * What is to be removed. The queue hears of it once the content is gone.
   *
   * @param dropped the ids of expired objects
   * @param floor the first position that stays retained
   * @param clockWasAhead whether the next object's last pass lies in the future
   * @param history how many released files keep their rows
   */
  public record Step(
      List<Long> dropped, List<Kept> released, Position floor, boolean clockWasAhead, int history) {
    public boolean isEmpty() {
      return dropped.isEmpty() && released.isEmpty() && !clockWasAhead;
    }
  }

  /** When the oldest retained object had its last pass, or an earlier time. */
  private long oldestPassedUs;

  /** Whether a step might remove anything. A channel with nothing to do thus costs no query. */
  public boolean isDue(QueueState state, QueuePolicy policy, boolean diskLow, long nowUs) {
    return state.dropped() > 0
        || (!state.retained().equals(state.passed())
            && (oldestPassedUs <= cutoffUs(policy, diskLow, nowUs)
                || QueueRules.isAhead(oldestPassedUs, nowUs)
                || state.sent().footprint() > policy.retainSize().bytes()));
  }

  /**
   * Plans a step. The state must include the step before.
   *
   * @param oldest the first objects from the state's {@code retained} to before its {@code passed}
   */
  public Step plan(
      QueueState state,
      List<Long> dropped,
      List<Kept> oldest,
      QueuePolicy policy,
      int history,
      boolean diskLow,
      long nowUs) {
    List<Kept> released = new ArrayList<>();
    Position floor = state.retained();
    long newer = state.sent().footprint();
    if (!oldest.isEmpty()) {
      // Not that of the first object to stay, since the step may fail and must then be due again.
      oldestPassedUs = oldest.get(0).passedUs;
    }
    for (Kept kept : oldest) {
      if (QueueRules.isAhead(kept.passedUs, nowUs)) {
        return new Step(dropped, released, floor, true, history);
      }
      // Only newer objects push one out, so that a file above the limit can be repaired too.
      newer -= kept.size + SealedObject.DISK_OVERHEAD;
      if (kept.passedUs > cutoffUs(policy, diskLow, nowUs) && newer < policy.retainSize().bytes()) {
        break;
      }
      released.add(kept);
      floor = kept.end;
    }
    return new Step(dropped, released, floor, false, history);
  }

  private static long cutoffUs(QueuePolicy policy, boolean diskLow, long nowUs) {
    return nowUs
        - Math.min(policy.retain().toNanos() / 1000, diskLow ? SHORTEST_US : Long.MAX_VALUE);
  }
}
