package org.evencast.server.inbox;

import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The names of one inbox that are worth a look: each is in line, with the consumer, or waiting for
 * a time. Past its limit it is <i>behind</i>: it ignores new names, and scans refill it, oldest
 * first. Shared by the watcher and the consumer; does no I/O.
 */
final class Candidates {
  /** Open files are remembered past the limit, since without a lease nothing else shows them. */
  private static final int EXTRA_WRITERS = 1024;

  /**
   * What earlier looks have shown.
   *
   * @param sinceNs when the version was first seen
   * @param offered whether the consumer has been given the file as it is now
   */
  record Sighting(FileVersion version, long sinceNs, boolean offered) {}

  /** One turn of a candidate, to be ended by {@link #drop} or {@link #hold}. */
  record Turn(Path path, FileEvents evidence, @Nullable Sighting sighting, long serial) {}

  private static final class Entry {
    final Path path;
    FileEvents evidence = FileEvents.NONE;
    @Nullable Sighting sighting;
    long dueNs;

    /**
     * Changes whenever the candidate moves. A turn that began under an earlier serial is out of
     * date, and its result is ignored.
     */
    long serial;

    Entry(Path path) {
      this.path = path;
    }
  }

  private final Map<Path, Entry> entries = new HashMap<>();
  private final Set<Entry> line = new LinkedHashSet<>();
  private final TreeSet<Entry> timers =
      new TreeSet<>(Comparator.<Entry>comparingLong(e -> e.dueNs).thenComparingLong(e -> e.serial));
  private long serials;
  private int limit;
  private boolean behind;
  private boolean ignoredSome;
  private boolean news;

  Candidates(int limit) {
    this.limit = limit;
  }

  synchronized void setLimit(int limit) {
    this.limit = limit;
  }

  synchronized int room() {
    return Math.max(0, limit - entries.size());
  }

  synchronized boolean contains(Path path) {
    return entries.containsKey(path);
  }

  /** Applies an event to what is known of a name, and returns the result. */
  synchronized FileEvents notice(Path path, UnaryOperator<FileEvents> event, long nowNs) {
    Entry entry = entries.get(path);
    boolean wasOpen = entry != null && entry.evidence.isOpen();
    FileEvents evidence = event.apply(entry == null ? FileEvents.NONE : entry.evidence);
    if (evidence.isOpen()) {
      if (entry == null && entries.size() < limit + EXTRA_WRITERS) {
        entry = add(path);
      }
      if (entry != null) {
        entry.evidence = evidence;
        if (!wasOpen) {
          setTimer(entry, nowNs + Uptime.SECOND_NS);
        }
      }
    } else if ((entry == null || wasOpen) && (behind || entries.size() >= limit)) {
      forget(path);
      behind = true;
      ignoredSome = true;
    } else {
      entry = entry == null ? add(path) : entry;
      entry.evidence = evidence;
      enqueue(entry);
    }
    return evidence;
  }

  /** Adds what a scan found. */
  synchronized void admit(List<Scan.Found> oldestFirst, long nowNs) {
    for (Scan.Found found : oldestFirst) {
      if (!entries.containsKey(found.path())) {
        Entry entry = add(found.path());
        if (found.movedIn()) {
          entry.evidence = FileEvents.of(FileEvents.Arrival.RENAMED, nowNs);
        }
        entry.sighting = new Sighting(found.version(), nowNs, false);
        enqueue(entry);
      }
    }
  }

  synchronized void beginFullScan() {
    ignoredSome = false;
  }

  synchronized void endScan(boolean full, boolean leftSomeOut) {
    behind = leftSomeOut || (behind && !full);
    ignoredSome |= leftSomeOut;
  }

  /** Whether there are files that only a scan can find, and room enough to make it worthwhile. */
  synchronized boolean wantsScan() {
    return ignoredSome && (!behind || entries.size() <= limit / 4);
  }

  synchronized boolean isCrowded(int threshold) {
    return behind || entries.size() >= threshold;
  }

  synchronized void forget(Path path) {
    Entry entry = entries.remove(path);
    if (entry != null) {
      line.remove(entry);
      timers.remove(entry);
    }
  }

  synchronized void clear() {
    entries.clear();
    line.clear();
    timers.clear();
  }

  /** Events were lost, so what they said may no longer hold. */
  synchronized void distrustEvents() {
    for (Entry entry : entries.values()) {
      entry.evidence = FileEvents.NONE;
      enqueue(entry);
    }
  }

  /** The rules have changed, so each may be due at another time. */
  synchronized void reconsider() {
    List.copyOf(timers).forEach(this::enqueue);
  }

  /** Puts in line those whose time has come, and returns when the next one's will. */
  synchronized long releaseDue(long nowNs) {
    while (!timers.isEmpty() && timers.first().dueNs <= nowNs) {
      enqueue(timers.first());
    }
    return timers.isEmpty() ? Long.MAX_VALUE : timers.first().dueNs;
  }

  /** Whether any has joined the line since the last call. */
  synchronized boolean takeNews() {
    boolean result = news;
    news = false;
    return result;
  }

  synchronized @Nullable Turn next() {
    Iterator<Entry> first = line.iterator();
    if (!first.hasNext()) {
      return null;
    }
    Entry entry = first.next();
    first.remove();
    return new Turn(entry.path, entry.evidence, entry.sighting, entry.serial);
  }

  synchronized void drop(Turn turn) {
    Entry entry = entries.get(turn.path());
    if (entry != null && entry.serial == turn.serial()) {
      entries.remove(turn.path());
    }
  }

  /** Looks again after an error, and keeps what is known. */
  synchronized void postpone(Turn turn, long dueNs) {
    Entry entry = entries.get(turn.path());
    if (entry != null && entry.serial == turn.serial()) {
      setTimer(entry, dueNs);
    }
  }

  /** Looks again at a later time. Returns false if an event has overtaken the turn. */
  synchronized boolean hold(Turn turn, Sighting sighting, long dueNs) {
    Entry entry = entries.get(turn.path());
    if (entry == null || entry.serial != turn.serial()) {
      return false;
    }
    entry.sighting = sighting;
    if (sighting.offered()) {
      // The event vouched for this file, not for whatever has its name at the next look.
      entry.evidence = FileEvents.NONE;
    }
    setTimer(entry, dueNs);
    return true;
  }

  /** Takes back an offered file, to be looked at again. Returns its version when it was offered. */
  synchronized @Nullable FileVersion takeBack(Path path, long dueNs) {
    Entry entry = entries.get(path);
    Sighting sighting = entry == null ? null : entry.sighting;
    if (entry == null || sighting == null || !sighting.offered()) {
      return null;
    }
    entry.sighting = new Sighting(sighting.version(), sighting.sinceNs(), false);
    if (!line.contains(entry)) {
      setTimer(entry, dueNs);
    }
    return sighting.version();
  }

  private Entry add(Path path) {
    Entry entry = new Entry(path);
    entry.serial = ++serials;
    entries.put(path, entry);
    return entry;
  }

  private void enqueue(Entry entry) {
    timers.remove(entry);
    entry.serial = ++serials;
    line.add(entry);
    news = true;
  }

  private void setTimer(Entry entry, long dueNs) {
    line.remove(entry);
    timers.remove(entry);
    entry.serial = ++serials;
    entry.dueNs = dueNs;
    timers.add(entry);
  }
}
