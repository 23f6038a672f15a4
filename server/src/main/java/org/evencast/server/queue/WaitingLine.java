package org.evencast.server.queue;

import java.util.Comparator;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Both ends of a {@link Line}. Objects expire at the old end, and are sent from either. */
final class WaitingLine {
  private static final Comparator<ObjectRow> BY_ID = Comparator.comparingLong(ObjectRow::id);

  private final PagedLine oldestFirst;

  /** It holds nothing until it is first looked at. */
  private final PagedLine newestFirst;

  WaitingLine(IntFunction<List<ObjectRow>> oldest, IntFunction<List<ObjectRow>> newest) {
    oldestFirst = new PagedLine(BY_ID, oldest);
    newestFirst = new PagedLine(BY_ID.reversed(), newest);
  }

  @Nullable ObjectRow oldest() {
    return oldestFirst.peek();
  }

  @Nullable ObjectRow newest() {
    return oldest() == null ? null : newestFirst.peek();
  }

  void add(ObjectRow row) {
    oldestFirst.add(row);
    newestFirst.add(row);
  }

  void remove(ObjectRow row) {
    oldestFirst.remove(row);
    newestFirst.remove(row);
  }

  /** The rows have changed in the storage, so they are read again. */
  void forget() {
    oldestFirst.forget();
    newestFirst.forget();
  }

  /** The line is known to have nothing in the storage, which spares a query. */
  void assumeEmpty() {
    oldestFirst.assumeEmpty();
  }
}
