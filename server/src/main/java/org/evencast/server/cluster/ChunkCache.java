package org.evencast.server.cluster;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The latest pieces of objects, in a ring that is filled round and round. It lies outside the heap,
 * since growing that takes a full collection, which holds up the pacer. Thread-safe.
 */
final class ChunkCache {
  /** Bounds the index while the objects are tiny. */
  private static final int MOST_CHUNKS = 8192;

  /** The ring is allocated page by page, so a standby that serves nothing never pays for it. */
  private static final int PAGE_BYTES = 1 << 20;

  /** The so-manyth chunk of an object. */
  record ChunkId(long id, long chunk) {}

  private record Place(int start, int length) {}

  private final int capacity;

  /** The oldest first. */
  private final Map<ChunkId, Place> places = new LinkedHashMap<>();

  private final List<ByteBuffer> pages = new ArrayList<>();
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
    for (int done = 0; done < length; ) {
      ByteBuffer page = pageAt(head + done);
      int part = Math.min(length - done, page.remaining());
      page.put(bytes, done, part);
      done += part;
    }
    places.put(key, new Place(head, length));
    head += length;
  }

  /** Copies a part of a chunk, if that is here. */
  synchronized boolean copy(ChunkId key, int from, byte[] buffer, int at, int length) {
    Place place = places.get(key);
    if (place == null) {
      return false;
    }
    for (int done = 0; done < length; ) {
      ByteBuffer page = pageAt(place.start + from + done);
      int part = Math.min(length - done, page.remaining());
      page.get(buffer, at + done, part);
      done += part;
    }
    return true;
  }

  /** The page with this offset of the ring, which is its position. */
  private ByteBuffer pageAt(int offset) {
    if (offset / PAGE_BYTES == pages.size()) {
      pages.add(ByteBuffer.allocateDirect(PAGE_BYTES));
    }
    return pages.get(offset / PAGE_BYTES).position(offset % PAGE_BYTES);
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
