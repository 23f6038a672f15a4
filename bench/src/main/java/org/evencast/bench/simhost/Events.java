package org.evencast.bench.simhost;

import java.util.Comparator;
import java.util.PriorityQueue;

/** The virtual clock, and what is to happen when. Events at the same time keep their order. */
public final class Events {
  private record Event(long atNs, long order, Runnable action) {}

  private final PriorityQueue<Event> queue =
      new PriorityQueue<>(Comparator.comparingLong(Event::atNs).thenComparingLong(Event::order));
  private long nowNs;
  private long order;

  public long now() {
    return nowNs;
  }

  public void at(long atNs, Runnable action) {
    queue.add(new Event(Math.max(atNs, nowNs), order++, action));
  }

  public void after(long delayNs, Runnable action) {
    at(nowNs + delayNs, action);
  }

  public void runUntil(long endNs) {
    while (!queue.isEmpty() && queue.element().atNs <= endNs) {
      Event event = queue.remove();
      nowNs = event.atNs;
      event.action.run();
    }
    nowNs = endNs;
  }
}
