package org.evencast.server.intake;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.evencast.common.host.HostClock;
import org.evencast.common.metrics.Counters;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.store.DuplicateMemory;
import org.evencast.server.store.LocalStore;
import org.evencast.wire.Sha256;
import org.jspecify.annotations.Nullable;

/**
 * Drops the taken files of a lone server that its channel has lately queued. When in doubt it lets
 * a file go: a second copy does less harm than none. Thread-safe.
 */
final class DuplicateFilter {
  private final HostClock clock;
  private final LocalStore store;
  private final Supplier<@Nullable Duration> window;
  private final Counters<QueueCounter> counters;

  /** {@code window} is null while the channel keeps duplicates. */
  DuplicateFilter(
      HostClock clock,
      LocalStore store,
      Supplier<@Nullable Duration> window,
      Counters<QueueCounter> counters) {
    this.clock = clock;
    this.store = store;
    this.window = window;
    this.counters = counters;
  }

  boolean isOn() {
    return window.get() != null;
  }

  /** The hashes that would make these files of a take duplicates, by their names. */
  Map<String, Sha256> recall(long id, Collection<String> names) {
    Duration within = window.get();
    if (within == null) {
      return Map.of();
    }
    // An earlier version that is still on its way to the queue may have other content.
    List<String> settled =
        names.stream().filter(name -> store.unrecorded().holdsAlone(id, name)).toList();
    DuplicateMemory memory = store.queue().duplicates();
    return store
        .queue()
        .database()
        .call(sql -> memory.recall(sql, settled, within, clock.micros()));
  }

  /** Lists files as duplicates, given their sizes. The caller then removes them. */
  void drop(Map<String, Long> sizes) {
    if (!sizes.isEmpty()) {
      store
          .queue()
          .database()
          .call(
              sql -> {
                store.queue().duplicates().list(sql, sizes, clock.micros());
                return true;
              });
      counters.add(QueueCounter.FILES_DUPLICATE, sizes.size());
    }
  }
}
