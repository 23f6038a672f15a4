package org.evencast.relay.core;

import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.Set;

/** Lets the outflows take turns, a packet each, so that they share a common cap evenly. */
final class Dispatcher {
  /** While a backlog lasts, packets leave in runs this far apart, which saves wake-ups. */
  private static final long GRAIN_NS = 300_000;

  /** In the order of their turns: whoever sent last is last. */
  private final Set<Outflow> waiting = new LinkedHashSet<>();

  private final ArrayDeque<Outflow> round = new ArrayDeque<>();
  private final Set<Outflow> sent = new LinkedHashSet<>();

  void offer(Outflow outflow, byte[] packet, long nowNs) {
    outflow.offer(packet, nowNs);
    waiting.add(outflow);
  }

  void remove(Outflow outflow) {
    waiting.remove(outflow);
    outflow.outlet.close();
  }

  /** Sends what is due. Returns when to call again, or {@link Long#MAX_VALUE}. */
  long drain(long nowNs) {
    for (Outflow outflow : waiting) {
      outflow.adjust(nowNs);
      round.add(outflow);
    }
    long nextNs = Long.MAX_VALUE;
    while (!round.isEmpty()) {
      Outflow outflow = round.remove();
      long dueNs = outflow.isEmpty() ? Long.MAX_VALUE : outflow.dueAt(nowNs);
      if (dueNs <= nowNs) {
        outflow.sendOne();
        round.add(outflow);
        sent.remove(outflow);
        sent.add(outflow);
      } else {
        nextNs = Math.min(nextNs, dueNs);
      }
    }
    for (Outflow outflow : sent) {
      outflow.outlet.flush();
      waiting.remove(outflow);
      waiting.add(outflow);
    }
    sent.clear();
    waiting.removeIf(Outflow::isEmpty);
    return Math.max(nextNs, nowNs + GRAIN_NS);
  }
}
