package org.evencast.relay.core;

import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.Set;

/** Lets the queues take turns, a packet each, so that they share a common cap evenly. */
final class QueueScheduler {
  /** While a backlog lasts, packets leave in runs this far apart, which saves wake-ups. */
  private static final long GRAIN_NS = 300_000;

  /** In the order of their turns: whoever sent last is last. */
  private final Set<PacedQueue> waiting = new LinkedHashSet<>();

  private final ArrayDeque<PacedQueue> round = new ArrayDeque<>();
  private final Set<PacedQueue> sent = new LinkedHashSet<>();

  void offer(PacedQueue queue, byte[] packet, long nowNs) {
    queue.offer(packet, nowNs);
    waiting.add(queue);
  }

  void remove(PacedQueue queue) {
    waiting.remove(queue);
    queue.outlet.close();
  }

  /** Sends what is due. Returns when to call again, or {@link Long#MAX_VALUE}. */
  long drain(long nowNs) {
    for (PacedQueue queue : waiting) {
      queue.adjust(nowNs);
      round.add(queue);
    }
    long nextNs = Long.MAX_VALUE;
    while (!round.isEmpty()) {
      PacedQueue queue = round.remove();
      long dueNs = queue.isEmpty() ? Long.MAX_VALUE : queue.dueAt(nowNs);
      if (dueNs <= nowNs) {
        queue.sendOne();
        round.add(queue);
        sent.remove(queue);
        sent.add(queue);
      } else {
        nextNs = Math.min(nextNs, dueNs);
      }
    }
    for (PacedQueue queue : sent) {
      queue.outlet.flush();
      waiting.remove(queue);
      waiting.add(queue);
    }
    sent.clear();
    waiting.removeIf(PacedQueue::isEmpty);
    return Math.max(nextNs, nowNs + GRAIN_NS);
  }
}
