package org.evencast.client.core;

import java.util.List;
import org.evencast.wire.Heartbeat;
import org.evencast.wire.Layout;
import org.evencast.wire.Norm;
import org.evencast.wire.Packet;

/**
 * Follows a stock NORM sender, which has no heartbeats and 16-bit object ids. It sends in order, so
 * each packet marks all before it as sent.
 */
final class StockSender {
  private long object;
  private int blocks;
  private long probeUs;
  private long probeNs;
  private int fecId = Norm.FEC_SMALL_BLOCK;

  StockSender(long firstObject) {
    object = firstObject;
  }

  /** The whole number of the object whose low 16 bits the packet carries. */
  long widen(Packet packet) {
    return Norm.widen((int) packet.object(), object);
  }

  /** Returns whether the packet marks more as sent. */
  boolean advance(Packet packet, long number) {
    long sent =
        switch (packet.kind()) {
          case DATA -> packet.block();
          case FLUSH -> packet.block() + 1;
          default -> 0;
        };
    if (number < object || (number == object && sent <= blocks)) {
      return false;
    }
    object = number;
    blocks = (int) Math.min(Layout.MAX_BLOCKS, sent);
    return true;
  }

  /** NACKs must name symbols in the form that the sender's packets have. */
  void useFecId(int latest) {
    fecId = latest;
  }

  int fecId() {
    return fecId;
  }

  void onProbe(Packet probe, long nowNs) {
    probeUs = probe.probeUs();
    probeNs = nowNs;
  }

  long echoUs(long nowNs) {
    return probeUs == 0 ? 0 : probeUs + (nowNs - probeNs) / 1000;
  }

  /** What a heartbeat would have said. */
  Heartbeat impliedHeartbeat() {
    List<Heartbeat.Open> open = List.of(new Heartbeat.Open(object, object + 1, blocks));
    return new Heartbeat(0, 0, 0, 1, 0, object + 1, open, List.of(), Block.NONE);
  }
}
