package org.evencast.server.cluster;

import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The latest pieces of objects, in one array that is filled round and round. Separate arrays would
 * outlive the young heap, and the collections that followed would hold up the pacer. Thread-safe.
 */
final class ChunkCache {
  /** Bounds the index while the objects are tiny. */
  private static final int MOST_CHUNKS = 8192;

  /** The so-manyth chunk of an object. */
  record ChunkId(long id, long chunk) {}

  private record Place(int start, int length) {}

  private final int capacity;

  /** The oldest first. */
  private final Map<ChunkId, Place> places = new LinkedHashMap<>();

  private byte[] ring = new byte[0];
  private int head;

  ChunkCache(int capacity) {
    this.capacity = capacity;
  }

  synchronized boolean contains(ChunkId key) {
    return places.containsKey(key);
  }

  /** Keeps a chunk of at least one byte. */
  synchronized void put(ChunkId key, byte[] bytes, int length) {
    if (places.containsKey(key)) {
      return;
    }
    if (head + length > capacity) {
      evict(head, capacity);
      head = 0;
    }
    evict(head, head + length);
    if (head + length > ring.length) {
      // A standby that serves nothing never pays for all of it.
      ring = Arrays.copyOf(ring, head + length > capacity / 16 ? capacity : capacity / 16);
    }
    System.arraycopy(bytes, 0, ring, head, length);
    places.put(key, new Place(head, length));
    head += length;
  }

  /** Copies a part of a chunk, if that is here. */
  synchronized boolean copy(ChunkId key, int from, byte[] buffer, int at, int length) {
    Place place = places.get(key);
    if (place != null) {
      System.arraycopy(ring, place.start + from, buffer, at, length);
    }
    return place != null;
  }

  private void evict(int from, int to) {
    for (Iterator<Place> oldest = places.values().iterator(); oldest.hasNext(); oldest.remove()) {
      Place place = oldest.next();
      if ((place.start < from || place.start >= to) && places.size() < MOST_CHUNKS) {
        return;
      }
    }
  }
}
