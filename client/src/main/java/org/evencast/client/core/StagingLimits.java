package org.evencast.client.core;

import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps incomplete objects within their count and their staging space, evicting where it may. */
final class StagingLimits {
  /** Each parked block keeps some 100 bytes in memory. */
  private static final int MAX_PARKED_BLOCKS = 100_000;

  /** How many objects one packet may look at as victims. */
  private static final int SEARCH = 16;

  private final Set<Assembly> evictable = new LinkedHashSet<>();
  private final int maxCount;
  private final long maxBytes;
  private int count;
  private long bytes;
  private int parkedBlocks;

  StagingLimits(int maxCount, long maxBytes) {
    this.maxCount = maxCount;
    this.maxBytes = maxBytes;
  }

  int count() {
    return count;
  }

  long bytes() {
    return bytes;
  }

  boolean couldEverHold(long size) {
    return size <= maxBytes;
  }

  /** How many more objects it is wise to ask for: half of the room is left to live traffic. */
  int roomToAsk() {
    return count == 0 ? Math.max(1, maxCount / 2) : (maxCount - count) / 2;
  }

  /** The limit that one more object of this size would pass, if any. */
  @Nullable Cause obstacle(long size) {
    return obstacle(1, size);
  }

  private @Nullable Cause obstacle(int objects, long size) {
    if (size > maxBytes - bytes) {
      return Cause.STAGING_LIMIT;
    }
    return objects > 0 && count >= maxCount ? Cause.INCOMPLETE_LIMIT : null;
  }

  /** Evicts old objects to fit a new one. Returns the limit that is still in the way, if any. */
  @Nullable Cause makeRoom(long size, long nowNs) {
    return makeRoom(1, size, nowNs);
  }

  /** Evicts other objects so that a begun one can take more bytes. Returns whether it now can. */
  boolean makeRoomToGrow(Assembly assembly, long size, long nowNs) {
    if (obstacle(0, size) == null) {
      return true;
    }
    evictable.remove(assembly);
    boolean fits = makeRoom(0, size, nowNs) == null;
    evictable.add(assembly);
    return fits;
  }

  private @Nullable Cause makeRoom(int objects, long size, long nowNs) {
    Cause obstacle = obstacle(objects, size);
    int left = couldEverHold(size) ? Math.min(SEARCH, evictable.size()) : 0;
    for (; obstacle != null && left > 0; left--) {
      Assembly oldest = evictable.iterator().next();
      evictable.remove(oldest);
      if (!oldest.owner.evict(oldest, obstacle, nowNs)) {
        evictable.add(oldest);
      }
      obstacle = obstacle(objects, size);
    }
    return obstacle;
  }

  void charge(int objects, long size, int parked) {
    count += objects;
    bytes += size;
    parkedBlocks += parked;
  }

  boolean mayPark(int parityBytes) {
    return parkedBlocks < MAX_PARKED_BLOCKS && parityBytes <= maxBytes - bytes;
  }

  void setEvictable(Assembly assembly, boolean may) {
    if (may) {
      evictable.add(assembly);
    } else {
      evictable.remove(assembly);
    }
  }
}
