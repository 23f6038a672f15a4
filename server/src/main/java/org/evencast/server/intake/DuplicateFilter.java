package org.evencast.server.intake;

import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.evencast.common.host.HostClock;
import org.evencast.common.metrics.Counters;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.queue.SealedObject;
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

  /** Whether a take's only file is a duplicate, which the caller is then to remove. */
  boolean dropsSingle(TakenFiles take, BooleanSupplier stopped) throws IOException {
    String name = take.names().get(0);
    Sha256 known = recall(take.id(), take.names()).get(name);
    if (known == null) {
      return false;
    }
    SealedObject read = Sealer.seal(take.id(), name, take.pathOf(name), null, stopped);
    if (!read.hash().equals(known)) {
      return false;
    }
    take.flushRenames();
    list(Map.of(name, read.size()));
    return true;
  }

  /** The names of the duplicates in a bundle, which the caller is to leave out. */
  Set<String> dropFromBundle(TakenFiles take, Bundler bundler) {
    if (!isOn()) {
      return Set.of();
    }
    Map<String, Sha256> hashes = bundler.hashes();
    store.unrecorded().keepHashes(take.id(), hashes);
    Map<String, Sha256> known = recall(take.id(), hashes.keySet());
    Map<String, Long> dropped = new TreeMap<>(bundler.sizes());
    dropped.keySet().removeIf(name -> !Objects.equals(known.get(name), hashes.get(name)));
    list(dropped);
    return dropped.keySet();
  }

  /** The hashes that would make these files of a take duplicates, by their names. */
  private Map<String, Sha256> recall(long id, Collection<String> names) {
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

  private void list(Map<String, Long> sizes) {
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
