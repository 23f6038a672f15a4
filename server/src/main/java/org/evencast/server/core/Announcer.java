package org.evencast.server.core;

import java.util.List;
import org.evencast.common.metrics.Counters;
import org.evencast.wire.Packet;
import org.evencast.wire.StreamId;

/** Repeats the pages of the list of channels, evenly spaced. */
final class Announcer {
  /** A client that starts waits at most this long for the whole list. */
  private static final long CYCLE_NS = 500_000_000;

  private final PacketOutlet outlet;
  private final PacketEmitter emitter;
  private final List<byte[]> pages;
  private int nextPage;
  private long dueNs;

  Announcer(
      String server,
      List<byte[]> pages,
      PacketOutlet outlet,
      int overhead,
      LinkBudget budget,
      long nowNs) {
    this.outlet = outlet;
    this.pages = List.copyOf(pages);
    StreamId id = new StreamId(server, "", 1);
    emitter = new PacketEmitter(id, budget.packet, outlet, new Counters<>(ServerCounter.class));
    emitter.overheadBytes = overhead;
    dueNs = nowNs;
  }

  long dueAt() {
    return pages.isEmpty() || !outlet.isWritable() ? Transmitter.NEVER : dueNs;
  }

  int send(long nowNs) {
    dueNs = nowNs + CYCLE_NS / pages.size();
    byte[] page = pages.get(nextPage);
    nextPage = (nextPage + 1) % pages.size();
    return emitter.message(Packet.Kind.ANNOUNCEMENT, page);
  }
}
