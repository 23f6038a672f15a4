package org.evencast.server.store;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.TreeSet;
import org.evencast.server.queue.SealedObject;
import org.evencast.wire.Sha256;

/** The objects that a channel has taken and its database does not hold yet. Thread-safe. */
public final class UnrecordedObjects {
  private static final class Taken {
    long footprint;
    List<String> names = List.of();
    Map<String, Sha256> hashes = Map.of();
  }

  private final ObjectIds ids;
  private final TreeMap<Long, Taken> objects = new TreeMap<>();

  /** How many of the objects hold a file of each name. */
  private final Map<String, Integer> holders = new HashMap<>();

  /** Those left by an earlier run or attempt, whose files have not been looked at yet. */
  private final TreeSet<Long> unnamed = new TreeSet<>();

  private long bytes;

  public UnrecordedObjects(ObjectIds ids) {
    this.ids = ids;
  }

  /** Gives a new object its id. */
  public long begin(long size) {
    return begin(size, 0);
  }

  /** Also keeps free the {@code spare} ids that follow, for parts that may be split off. */
  public synchronized long begin(long size, int spare) {
    long id = ids.next(spare);
    resume(id, size);
    unnamed.remove(id);
    return id;
  }

  /** Notes an object that already has an id, or corrects its size. */
  public synchronized void resume(long id, long size) {
    ids.raiseAbove(id);
    if (objects.putIfAbsent(id, new Taken()) == null) {
      unnamed.add(id);
    }
    Taken taken = requireNonNull(objects.get(id));
    bytes += size + SealedObject.DISK_OVERHEAD - taken.footprint;
    taken.footprint = size + SealedObject.DISK_OVERHEAD;
  }

  /** Says which files an object holds. */
  public synchronized void name(long id, List<String> names) {
    Taken taken = objects.get(id);
    if (taken != null) {
      taken.names.forEach(
          name -> holders.compute(name, (key, n) -> n == null || n == 1 ? null : n - 1));
      names.forEach(name -> holders.merge(name, 1, Integer::sum));
      taken.names = names;
      unnamed.remove(id);
    }
  }

  /** One file leaves an object, and becomes another with this id. */
  public synchronized void setApart(long from, String name, long id) {
    List<String> names = requireNonNull(objects.get(from)).names;
    name(from, names.stream().filter(other -> !other.equals(name)).toList());
    resume(id, 0);
    name(id, List.of(name));
  }

  /** Keeps the hashes of a bundle's files until it is recorded. */
  public synchronized void keepHashes(long id, Map<String, Sha256> hashes) {
    Optional.ofNullable(objects.get(id)).ifPresent(taken -> taken.hashes = hashes);
  }

  /** Empty if none were kept. */
  public synchronized Map<String, Sha256> hashes(long id) {
    Taken taken = objects.get(id);
    return taken == null ? Map.of() : taken.hashes;
  }

  public synchronized boolean holds(String name) {
    return holders.containsKey(name);
  }

  /** Whether every earlier version of this object's file is certain to be recorded. */
  public synchronized boolean holdsAlone(long id, String name) {
    return holders.getOrDefault(name, 0) <= 1 && unnamed.lower(id) == null;
  }

  public synchronized void end(long id) {
    name(id, List.of());
    Taken taken = objects.remove(id);
    bytes -= taken == null ? 0 : taken.footprint;
  }

  public synchronized int count() {
    return objects.size();
  }

  public synchronized long bytes() {
    return bytes;
  }

  /** The lowest id, if there is any. */
  public synchronized OptionalLong oldest() {
    return objects.isEmpty() ? OptionalLong.empty() : OptionalLong.of(objects.firstKey());
  }

  /** No object below this id is unrecorded, or ever will be. */
  synchronized long lowest() {
    return objects.isEmpty() ? ids.last() + 1 : objects.firstKey();
  }
}
