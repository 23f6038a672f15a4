package org.evencast.client.core;

import static java.nio.charset.StandardCharsets.US_ASCII;

import org.evencast.common.metrics.Counters;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.Description;
import org.evencast.wire.Packet;
import org.evencast.wire.Statement;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireException;
import org.jspecify.annotations.Nullable;

/** Puts one stream's INFO and DATA packets into their objects. */
final class PacketSorter {
  /** How far past the last status an object's number may lie. */
  private static final long WINDOW = 1 << 16;

  private static final long OVERRUN_HOLD_NS = 500_000_000;

  private final long channelId;
  private final long epoch;
  private final Assemblies assemblies;
  private final GiveUpPolicy patience;
  private final NackScheduler feedback;
  private final StreamPort port;
  private final SessionPort session;
  private final StagingLimits room;
  private final Counters<ClientCounter> counters;
  private boolean closed;

  PacketSorter(
      StreamId id,
      Assemblies assemblies,
      GiveUpPolicy patience,
      NackScheduler feedback,
      StreamPort port,
      SessionPort session,
      StagingLimits room,
      Counters<ClientCounter> counters) {
    this.channelId = id.channelId();
    this.epoch = id.epoch();
    this.assemblies = assemblies;
    this.patience = patience;
    this.feedback = feedback;
    this.port = port;
    this.session = session;
    this.room = room;
    this.counters = counters;
  }

  void close() {
    closed = true;
  }

  void onPacket(Packet packet, long number, boolean repair, long nowNs) throws WireException {
    Assembly assembly = assemblies.find(number);
    if (assembly == null) {
      assembly = begin(packet, number, nowNs);
    } else if (!packet.fits(assembly.layout)) {
      // If the packet that began the object was the false one, the true ones soon outvote it.
      if (++assembly.contradictions > assembly.symbols && !assembly.finishing) {
        assemblies.reset(number);
      }
      throw new WireException("a packet contradicts its object");
    }
    if (assembly == null) {
      return;
    }
    if (packet.kind() == Packet.Kind.DATA) {
      onSymbol(assembly, packet, repair, nowNs);
    } else if (assembly.described) {
      counters.addConfined(ClientCounter.PACKETS_UNNEEDED, 1);
    } else {
      if (repair) {
        feedback.onRepair();
      }
      onInfo(packet, number);
    }
  }

  void finishIfComplete(Assembly assembly) {
    if (!assembly.finishing && assembly.isComplete()) {
      assembly.finish();
    }
  }

  private @Nullable Assembly begin(Packet packet, long number, long nowNs) throws WireException {
    if (!assemblies.open.contains(number) || !packet.hasLayout()) {
      counters.addConfined(ClientCounter.PACKETS_UNNEEDED, 1);
      return null;
    }
    if (number > patience.next + WINDOW || !packet.fits(packet.layout())) {
      throw new WireException("a packet is out of range");
    }
    Assembly assembly = assemblies.begin(number, packet.layout(), nowNs);
    if (assembly == null) {
      counters.addConfined(ClientCounter.PACKETS_DROPPED, 1);
      if (packet.kind() == Packet.Kind.INFO && !room.couldEverHold(packet.layout().size())) {
        onInfo(packet, number);
      }
    } else if (epoch == 0 && !packet.hasInfo()) {
      describe(Description.ofStock(unnamed(number), assembly.layout.size(), number), Block.NONE);
      return assemblies.find(number);
    }
    return assembly;
  }

  private void onSymbol(Assembly assembly, Packet packet, boolean repair, long nowNs) {
    switch (assembly.add(packet, nowNs)) {
      case USED -> {
        if (repair) {
          counters.addConfined(ClientCounter.SYMBOLS_FROM_REPAIR, 1);
          feedback.onRepair();
        } else if (packet.symbol() >= assembly.layout.blockLength((int) packet.block())) {
          counters.addConfined(ClientCounter.SYMBOLS_FROM_PARITY, 1);
        }
        finishIfComplete(assembly);
      }
      case UNNEEDED -> counters.addConfined(ClientCounter.PACKETS_UNNEEDED, 1);
      case NO_MEMORY -> {
        counters.addConfined(ClientCounter.PACKETS_DROPPED, 1);
        assemblies.setBack(assembly.number, Cause.MEMORY_LIMIT);
        feedback.holdOff(nowNs + OVERRUN_HOLD_NS);
      }
    }
  }

  private void onInfo(Packet packet, long number) throws WireException {
    byte[] info = packet.content();
    if (epoch == 0) {
      Assembly assembly = assemblies.find(number);
      long size = assembly != null ? assembly.layout.size() : packet.layout().size();
      describe(Description.ofStock(info, size, number), info);
      return;
    }
    Description description = Description.decode(info);
    if (description.channelId() != channelId
        || description.epoch() != epoch
        || description.position().object() != number
        || description.position().file() < number
        || description.hash() == null
        || (description.isBundle() && description.size() > BundleIndex.MAX_BYTES)) {
      throw new WireException("a description does not belong to its packet");
    }
    session.authenticate(Statement.DESCRIPTION, info, () -> describe(description, info));
  }

  private void describe(Description description, byte[] info) {
    long number = description.position().object();
    Assembly assembly = assemblies.find(number);
    if (closed || !assemblies.open.contains(number) || (assembly != null && assembly.described)) {
      return;
    }
    if (!port.accepts(description)) {
      assemblies.settle(number);
    } else if (assembly == null) {
      if (!room.couldEverHold(description.size()) && number < patience.next) {
        assemblies.giveUp(number, number + 1, Cause.STAGING_LIMIT);
      }
    } else if (assembly.layout.size() != description.size()) {
      counters.increment(ClientCounter.BAD_PACKETS);
      assemblies.reset(number);
    } else {
      assembly.described = true;
      assembly.sink.describe(description, info);
      finishIfComplete(assembly);
    }
  }

  private static byte[] unnamed(long number) {
    return ("object-" + number).getBytes(US_ASCII);
  }
}
