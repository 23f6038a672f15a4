package org.evencast.server.store;

import static java.util.Objects.requireNonNullElse;

import java.util.TreeMap;
import org.evencast.server.queue.SealedObject;

/** The objects that a channel has taken and its database does not hold yet. Thread-safe. */
public final class UnrecordedObjects {
  private final ObjectIds ids;
  private final TreeMap<Long, Long> footprints = new TreeMap<>();
  private long bytes;

  UnrecordedObjects(ObjectIds ids) {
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
    return id;
  }

  /** Notes an object that already has an id, or corrects its size. */
  public synchronized void resume(long id, long size) {
    ids.raiseAbove(id);
    end(id);
    footprints.put(id, size + SealedObject.DISK_OVERHEAD);
    bytes += size + SealedObject.DISK_OVERHEAD;
  }

  public synchronized void end(long id) {
    bytes -= requireNonNullElse(footprints.remove(id), 0L);
  }

  public synchronized int count() {
    return footprints.size();
  }

  public synchronized long bytes() {
    return bytes;
  }

  /** No object below this id is unrecorded, or ever will be. */
  synchronized long lowest() {
    return footprints.isEmpty() ? ids.last() + 1 : footprints.firstKey();
  }
}
