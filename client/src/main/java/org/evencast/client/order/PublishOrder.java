package org.evencast.client.order;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.evencast.common.util.Ranges;

/**
 * Decides when each of a stream's objects may be published. Does no I/O, and is told the time.
 *
 * <p>Numbers do not give the order: a server numbers a small epilogue at once, and a large segment
 * that was queued before it only when its lane has room. So a complete object goes when
 *
 * <ol>
 *   <li>a status has said that all that was queued before it has a number, which fixes its <em>
 *       fence</em>;
 *   <li>the queue time of every awaited object below that fence is known; and
 *   <li>none of those times is before its own.
 * </ol>
 */
final class PublishOrder {
  private static final long NO_FENCE = Long.MAX_VALUE;

  /** One attempt to receive an object whose queue time is known. */
  static final class Entry {
    final long object;
    final long queuedUs;
    private final long serial;
    private long fence = NO_FENCE;
    private long completedNs;

    private Entry(long object, long queuedUs, long serial) {
      this.object = object;
      this.queuedUs = queuedUs;
      this.serial = serial;
    }

    long completedNs() {
      return completedNs;
    }
  }

  /** Those that have not gone, in the order of the server's queue. */
  private final NavigableSet<Entry> line =
      new TreeSet<>(
          Comparator.<Entry>comparingLong(entry -> entry.queuedUs)
              .thenComparingLong(entry -> entry.object)
              .thenComparingLong(entry -> entry.serial));

  /** Those of the line that are complete, in the order in which they became so. */
  private final Set<Entry> complete = new LinkedHashSet<>();

  /** The line, and those that have gone and that the ledger may not have heard of yet. */
  private final Set<Entry> known = new HashSet<>();

  /** Objects that may be awaited, and whose queue time is not known. */
  private Ranges unknown = Ranges.of(0, Long.MAX_VALUE);

  private long serials;

  Entry described(long object, long queuedUs) {
    Entry entry = new Entry(object, queuedUs, serials++);
    line.add(entry);
    known.add(entry);
    unknown.remove(object);
    return entry;
  }

  void completed(Entry entry, long nowNs) {
    entry.completedNs = nowNs;
    complete.add(entry);
  }

  /** The attempt is over. Unless it has settled the object, that may come again. */
  void ended(Entry entry, boolean settled) {
    line.remove(entry);
    complete.remove(entry);
    known.remove(entry);
    if (!settled) {
      unknown.add(entry.object);
    }
  }

  /** Takes the ledger's word for what may still come, including all that it has not heard of. */
  void awaited(Ranges objects) {
    unknown = objects;
    known.forEach(entry -> unknown.remove(entry.object));
  }

  /** Every object that was queued before {@code unnumberedUs} has a number below {@code next}. */
  void numbered(long next, long unnumberedUs) {
    for (Entry entry : line) {
      if (entry.queuedUs > unnumberedUs) {
        return;
      }
      if (entry.fence == NO_FENCE && entry.object < next) {
        entry.fence = next;
      }
    }
  }

  boolean isHolding() {
    return !complete.isEmpty();
  }

  /** Whether news from the ledger could let the first object go. */
  boolean waitsForUnknown() {
    return isHolding() && unknown.next(0) < line.first().fence && line.first().fence != NO_FENCE;
  }

  /** Removes the objects that wait for nothing, in their order. */
  List<Entry> takeReady() {
    List<Entry> ready = new ArrayList<>();
    while (isHolding()
        && complete.contains(line.first())
        && line.first().fence != NO_FENCE
        && !waitsForUnknown()) {
      ready.add(take(line.first()));
    }
    return ready;
  }

  /** Removes those that have waited so long, and the complete ones before them, in their order. */
  List<Entry> takeOverdue(long waitNs, long nowNs) {
    return complete.stream()
        .takeWhile(entry -> nowNs - entry.completedNs >= waitNs)
        .max(line.comparator())
        .map(last -> line.headSet(last, true).stream().filter(complete::contains).toList())
        .orElse(List.of())
        .stream()
        .map(this::take)
        .toList();
  }

  /** Removes the first complete object, whatever it waits for. */
  Entry takeFirst() {
    return take(line.stream().filter(complete::contains).findFirst().orElseThrow());
  }

  private Entry take(Entry entry) {
    line.remove(entry);
    complete.remove(entry);
    return entry;
  }
}
