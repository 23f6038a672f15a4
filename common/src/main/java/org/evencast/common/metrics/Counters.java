package org.evencast.common.metrics;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLongArray;

/** One value for each entry of a catalogue. Any thread may read. */
@SuppressWarnings("EnumOrdinal") // The ordinal is only an index, and is never stored.
public final class Counters<E extends Enum<E> & CounterKind> {
  private final List<E> kinds;
  private final AtomicLongArray values;

  public Counters(Class<E> catalogue) {
    kinds = List.of(catalogue.getEnumConstants());
    values = new AtomicLongArray(kinds.size());
  }

  public void increment(E kind) {
    add(kind, 1);
  }

  /** Adds from any thread. */
  public void add(E kind, long amount) {
    values.getAndAdd(kind.ordinal(), amount);
  }

  /** Adds without a bus lock, for a counter that only the packet loop writes. */
  public void addConfined(E kind, long amount) {
    values.setOpaque(kind.ordinal(), values.getPlain(kind.ordinal()) + amount);
  }

  public long get(E kind) {
    return values.get(kind.ordinal());
  }

  /** Every value as it is now, in the order of the catalogue. */
  public Map<E, Long> snapshot() {
    Map<E, Long> now = new LinkedHashMap<>();
    kinds.forEach(kind -> now.put(kind, get(kind)));
    return now;
  }
}
