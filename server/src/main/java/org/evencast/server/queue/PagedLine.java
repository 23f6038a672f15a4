package org.evencast.server.queue;

import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The front of a line of objects that may be far too long for memory. While the line is short, all
 * of it is here and the storage is never read. The rest of a long one is fetched a page at a time.
 */
final class PagedLine {
  /** Small, because the index of one bundle can take a megabyte. */
  private static final int PAGE = 8;

  /** Counts files and not objects, because it is their names that take the memory. */
  private static final int MOST_FILES = 1024;

  private final Comparator<ObjectRow> order;
  private final IntFunction<List<ObjectRow>> storage;
  private final TreeSet<ObjectRow> front;
  private int files;

  /** Whether the storage has nothing behind the front. */
  private boolean whole;

  /** The storage gives the first so many objects of the line, in that order. */
  PagedLine(Comparator<ObjectRow> order, IntFunction<List<ObjectRow>> storage) {
    this.order = order;
    this.storage = storage;
    front = new TreeSet<>(order);
  }

  @Nullable ObjectRow peek() {
    if (front.isEmpty() && !whole) {
      List<ObjectRow> page = storage.apply(PAGE);
      page.forEach(this::hold);
      whole = page.size() < PAGE;
    }
    return front.isEmpty() ? null : front.first();
  }

  /** Takes in an object that has joined the line in the storage. */
  void add(ObjectRow row) {
    if (whole || (!front.isEmpty() && order.compare(row, front.last()) < 0)) {
      hold(row);
    }
    while (files > MOST_FILES && front.size() > PAGE) {
      remove(front.last());
      whole = false;
    }
  }

  /** The object must leave the line in the storage too, before the next {@link #peek}. */
  void remove(ObjectRow row) {
    if (front.remove(row)) {
      files -= row.object().files();
    }
  }

  /** Only for a line that has not been used. */
  void assumeEmpty() {
    whole = true;
  }

  /** The rows have changed in the storage, so they are read again. */
  void forget() {
    front.clear();
    files = 0;
    whole = false;
  }

  private void hold(ObjectRow row) {
    front.add(row);
    files += row.object().files();
  }
}
