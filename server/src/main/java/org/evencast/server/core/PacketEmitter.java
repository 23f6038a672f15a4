package org.evencast.server.core;

import org.evencast.common.metrics.Counters;
import org.evencast.wire.Layout;
import org.evencast.wire.Packet;
import org.evencast.wire.PacketWriter;
import org.evencast.wire.StreamId;

/** Writes, sends and counts one channel's packets. Each method returns the bytes on the link. */
final class PacketEmitter {
  final PacketWriter writer;
  int overheadBytes;

  private final byte[] packet;
  private final PacketOutlet outlet;
  private final Counters<ServerCounter> counters;

  PacketEmitter(StreamId id, byte[] packet, PacketOutlet outlet, Counters<ServerCounter> counters) {
    this.writer = new PacketWriter(id);
    this.packet = packet;
    this.outlet = outlet;
    this.counters = counters;
  }

  int info(Outgoing object, boolean repair) {
    int length = writer.info(packet, object.number(), object.layout(), object.info(), repair);
    return send(length, repair ? ServerCounter.REPAIR_PACKETS : ServerCounter.INFO_PACKETS);
  }

  int symbol(BlockRead read, int symbol, boolean repair) {
    long object = read.object().number();
    Layout layout = read.object().layout();
    int offset = read.offsetOf(symbol);
    ServerCounter unasked =
        symbol < read.blockLength ? ServerCounter.SOURCE_PACKETS : ServerCounter.PARITY_PACKETS;
    return send(
        writer.data(packet, object, layout, read.block, symbol, read.buffer(), offset, repair),
        repair ? ServerCounter.REPAIR_PACKETS : unasked);
  }

  int message(Packet.Kind kind, byte[] content) {
    return send(writer.message(packet, kind, content), ServerCounter.CONTROL_PACKETS);
  }

  int flush(Outgoing last) {
    return send(writer.flush(packet, last.number(), last.layout()), ServerCounter.CONTROL_PACKETS);
  }

  int squelch(long retained) {
    return send(writer.squelch(packet, retained), ServerCounter.CONTROL_PACKETS);
  }

  int probe(long clockUs) {
    return send(writer.probe(packet, clockUs), ServerCounter.CONTROL_PACKETS);
  }

  private int send(int length, ServerCounter kind) {
    outlet.send(packet, length);
    counters.addConfined(kind, 1);
    counters.addConfined(ServerCounter.PACKETS, 1);
    counters.addConfined(ServerCounter.BYTES, length + overheadBytes);
    return length + overheadBytes;
  }
}
