package org.evencast.server.orders;

import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.evencast.common.util.Glob;
import org.evencast.server.queue.ObjectRow;
import org.evencast.server.queue.ObjectStage;
import org.evencast.server.store.Catalogue;
import org.evencast.wire.BundleIndex;

/** Where the latest version stands of each name that an order matches, in queue or history. */
final class LatestVersions {
  /** Bounds the memory. */
  static final int MOST_NAMES = 100_000;

  private static final int PAGE = 64;

  enum Place {
    QUEUED,
    /** It has a number, and its content is in the store. */
    RETAINED,
    /** It has had a number, and its content is gone. */
    RELEASED,
    /** It has expired or was withdrawn. */
    DROPPED
  }

  /** {@code bytes} are what it would add to the queue. */
  record Found(String name, long version, long object, Place place, long bytes) {}

  private final Map<String, Found> byName = new HashMap<>();
  private boolean overflowed;

  private LatestVersions() {}

  static LatestVersions find(Catalogue catalogue, long channel, QueueOrder order)
      throws IOException {
    LatestVersions latest = new LatestVersions();
    for (long before = Long.MAX_VALUE; before > 0 && !latest.overflowed; ) {
      long end = before;
      List<ObjectRow> page =
          catalogue.read(
              sql ->
                  Catalogue.rows(
                      sql,
                      "WHERE id < ? AND channel + 0 = ? ORDER BY id DESC LIMIT ?",
                      end,
                      channel,
                      PAGE));
      for (ObjectRow row : page) {
        row.object().entries().stream()
            .filter(file -> row.stage() != ObjectStage.DROPPED && order.matches(file.name()))
            .forEach(file -> latest.add(row, file));
      }
      before = page.size() < PAGE ? 0 : page.get(PAGE - 1).id();
    }
    return latest;
  }

  Collection<Found> all() {
    return byName.values();
  }

  List<String> namesIn(Predicate<Place> places) {
    return all().stream()
        .filter(file -> places.test(file.place))
        .map(Found::name)
        .sorted()
        .toList();
  }

  /** Whether more than {@link #MOST_NAMES} match, of which it has the most recent. */
  boolean hasOverflowed() {
    return overflowed;
  }

  boolean hasMatchFor(String pattern) {
    return overflowed || byName.keySet().stream().anyMatch(name -> Glob.matchesFile(pattern, name));
  }

  /** Later objects come first, so a resent copy is preferred to its original. */
  private void add(ObjectRow row, BundleIndex.Entry file) {
    Found known = byName.get(file.name());
    if (known == null && byName.size() == MOST_NAMES) {
      overflowed = true;
    } else if (known == null
        || known.version < file.queuedUs()
        || (known.version == file.queuedUs() && known.place == Place.DROPPED)) {
      long bytes = row.object().index() == null ? row.object().size() : file.size();
      byName.put(
          file.name(),
          new Found(file.name(), file.queuedUs(), row.id(), placeOf(row, file), bytes));
    }
  }

  private static Place placeOf(ObjectRow row, BundleIndex.Entry file) {
    if (file.expired()) {
      return Place.DROPPED;
    }
    if (row.stage() == ObjectStage.QUEUED) {
      return Place.QUEUED;
    }
    return row.stage() == ObjectStage.RELEASED || row.unreadable()
        ? Place.RELEASED
        : Place.RETAINED;
  }
}
