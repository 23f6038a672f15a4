package org.evencast.server.store;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.evencast.common.files.CrashPoints;
import org.evencast.server.queue.ObjectRow;
import org.evencast.server.queue.QueueState;
import org.evencast.server.queue.Retention;
import org.evencast.server.settings.QueuePolicy;
import org.evencast.wire.Position;

/**
 * Removes from one channel's store what {@link Retention} no longer keeps. Confined to one worker.
 *
 * <p>Content goes before the database hears of it. That frees a disk too full for a commit, and a
 * crash in between leaves a row without content, never content that would be queued again.
 */
public final class StoreRetention {
  private static final int STEP = 512;

  private final Retention retention = new Retention();
  private final ChannelStore store;
  private final Catalogue catalogue;

  private long removedBelow;
  private boolean checkedLastRun;

  public StoreRetention(ChannelStore store, Catalogue catalogue, QueueState state) {
    this.store = store;
    this.catalogue = catalogue;
    removedBelow = state.retained().object();
    // The last run may have ended in the middle of a step. The first one here finds out.
    store.releasedBelow().set(state.passed().object());
  }

  /**
   * Takes one bounded step. The queue must have committed the step before.
   *
   * @param history how many released files keep their rows
   * @return what the queue has to be told, if anything
   */
  public Optional<Retention.Step> step(
      QueueState state, QueuePolicy policy, int history, boolean diskLow, long nowUs)
      throws IOException {
    if (!checkedLastRun) {
      List<Retention.Kept> removed = removedByLastRun(state);
      if (!removed.isEmpty()) {
        Position floor = removed.get(removed.size() - 1).end();
        return Optional.of(remove(new Retention.Step(List.of(), removed, floor, false, history)));
      }
      checkedLastRun = true;
    }
    if (!retention.isDue(state, policy, diskLow, nowUs)) {
      store.releasedBelow().set(removedBelow);
      return Optional.empty();
    }
    List<Long> dropped = catalogue.dropped(store.key(), STEP);
    List<Retention.Kept> oldest = catalogue.oldestKept(store.key(), state, STEP);
    Retention.Step step = retention.plan(state, dropped, oldest, policy, history, diskLow, nowUs);
    if (step.isEmpty()) {
      store.releasedBelow().set(removedBelow);
      return Optional.empty();
    }
    return Optional.of(remove(step));
  }

  /**
   * The oldest retained objects, as far as their content has gone. A step that the last run did not
   * commit may no longer be due, since the disk has room again, say.
   */
  private List<Retention.Kept> removedByLastRun(QueueState state) throws IOException {
    List<Retention.Kept> oldest = catalogue.oldestKept(store.key(), state, STEP);
    int removed = 0;
    for (int i = 0; i < oldest.size(); i++) {
      ObjectRow row = catalogue.byId(oldest.get(i).id()).orElse(null);
      if (row == null) {
        break;
      }
      StoredContent content = store.contents().content(row.object());
      if (content.liesInStore() && !row.unreadable()) {
        if (!content.isAbsent()) {
          break;
        }
        removed = i + 1;
      }
    }
    return oldest.subList(0, removed);
  }

  private Retention.Step remove(Retention.Step step) throws IOException {
    removedBelow = Math.max(removedBelow, step.floor().object());
    store.releasedBelow().set(removedBelow);
    store
        .contents()
        .remove(
            Stream.concat(step.dropped().stream(), step.released().stream().map(Retention.Kept::id))
                .toList());
    CrashPoints.reach("server.removed");
    return step;
  }
}
