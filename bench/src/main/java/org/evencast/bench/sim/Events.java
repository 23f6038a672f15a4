package org.evencast.bench.sim;

import java.util.Comparator;
import java.util.PriorityQueue;

/** The virtual clock, and what is to happen when. Events at the same time keep their order. */
final class Events {
  private record Event(long atNs, long order, Runnable action) {}

  private final PriorityQueue<Event> queue =
      new PriorityQueue<>(Comparator.comparingLong(Event::atNs).thenComparingLong(Event::order));
  private long nowNs;
  private long order;

  long now() {
    return nowNs;
  }

  void at(long atNs, Runnable action) {
    queue.add(new Event(Math.max(atNs, nowNs), order++, action));
  }

  void after(long delayNs, Runnable action) {
    at(nowNs + delayNs, action);
  }

  void runUntil(long endNs) {
    while (!queue.isEmpty() && queue.element().atNs <= endNs) {
      Event event = queue.remove();
      nowNs = event.atNs;
      event.action.run();
    }
    nowNs = endNs;
  }
}
