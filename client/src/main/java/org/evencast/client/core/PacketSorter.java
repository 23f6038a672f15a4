package org.evencast.client.core;

import static java.nio.charset.StandardCharsets.US_ASCII;

import org.evencast.common.metrics.Counters;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.Description;
import org.evencast.wire.FileList;
import org.evencast.wire.Packet;
import org.evencast.wire.Statement;
import org.evencast.wire.WireException;
import org.jspecify.annotations.Nullable;

/** Puts one stream's INFO and DATA packets into their objects, and passes its file lists on. */
final class PacketSorter {
  /** How far past the last status an object's number may lie. */
  private static final long WINDOW = 1 << 16;

  /** The same for a file list. */
  private static final long LIST_WINDOW = 4096;

  private static final long OVERRUN_HOLD_NS = 500_000_000;

  private final long channelId;
  private final SenderState sender;
  private final Assemblies assemblies;

  private final NackScheduler nacks;
  private final StreamPort port;
  private final SessionPort session;
  private final StagingLimits staging;
  private final Counters<ClientCounter> counters;

  PacketSorter(
      SenderState sender,
      Assemblies assemblies,
      NackScheduler nacks,
      StreamPort port,
      SessionPort session,
      StagingLimits staging,
      Counters<ClientCounter> counters) {
    this.channelId = sender.id.channelId();
    this.sender = sender;
    this.assemblies = assemblies;

    this.nacks = nacks;
    this.port = port;
    this.session = session;
    this.staging = staging;
    this.counters = counters;
  }

  void onPacket(Packet packet, long number, boolean repair, long nowNs) throws WireException {
    Assembly assembly = assemblies.find(number);
    if (assembly == null) {
      assembly = begin(packet, number, nowNs);
    } else if (!packet.fits(assembly.layout)) {

      if (assembly.contradict()) {
        assemblies.reset(number);
      }
      throw new WireException("a packet contradicts its object");
    }
    if (assembly == null) {
      return;
    }
    if (packet.kind() == Packet.Kind.DATA) {
      onSymbol(assembly, packet, repair, nowNs);
    } else if (assembly.isDescribed()) {
      counters.addConfined(ClientCounter.PACKETS_UNNEEDED, 1);
    } else {
      if (repair) {
        nacks.onRepair();
      }
      onInfo(packet, number, nowNs);
    }
  }

  void onFileList(byte[] bytes) throws WireException {
    FileList page = FileList.decode(bytes);
    if (page.epoch() != sender.id.epoch() || page.channelId() != channelId) {
      throw new WireException("a file list does not belong to its packet");
    }
    // A page of objects that no status has reached yet will be shown again.
    if (!port.isCongested()
        && page.entries().stream().allMatch(entry -> entry.object() < sender.next() + LIST_WINDOW)
        && page.entries().stream().anyMatch(entry -> assemblies.isUnsettled(entry.object()))) {
      session.authenticate(
          Statement.FILE_LIST,
          bytes,
          () -> {
            if (!assemblies.isClosed()) {
              port.listed(page);
            }
          });
    }
  }

  private @Nullable Assembly begin(Packet packet, long number, long nowNs) throws WireException {
    if (!assemblies.open.contains(number) || !packet.hasLayout()) {
      counters.addConfined(ClientCounter.PACKETS_UNNEEDED, 1);
      return null;
    }
    if (number > sender.next() + WINDOW || !packet.fits(packet.layout())) {
      throw new WireException("a packet is out of range");
    }
    Assembly assembly = assemblies.begin(number, packet.layout(), nowNs);
    if (assembly == null) {
      counters.addConfined(ClientCounter.PACKETS_DROPPED, 1);
      if (packet.kind() == Packet.Kind.INFO && !staging.couldEverHold(packet.layout().size())) {
        onInfo(packet, number, nowNs);
      }
    } else if (sender.isStock() && !packet.hasInfo()) {
      describe(
          Description.ofStock(unnamed(number), assembly.layout.size(), number), Block.NONE, nowNs);
      return assemblies.find(number);
    }
    return assembly;
  }

  private void onSymbol(Assembly assembly, Packet packet, boolean repair, long nowNs) {
    switch (assembly.add(packet, nowNs)) {
      case USED -> {
        if (repair) {
          counters.addConfined(ClientCounter.SYMBOLS_FROM_REPAIR, 1);
          nacks.onRepair();
        } else if (packet.symbol() >= assembly.layout.blockLength((int) packet.block())) {
          counters.addConfined(ClientCounter.SYMBOLS_FROM_PARITY, 1);
        }
        assembly.finishIfComplete();
      }
      case UNNEEDED -> counters.addConfined(ClientCounter.PACKETS_UNNEEDED, 1);
      case NO_MEMORY -> {
        counters.addConfined(ClientCounter.PACKETS_DROPPED, 1);
        assemblies.setBack(assembly.number, Cause.MEMORY_LIMIT);
        nacks.holdOff(nowNs + OVERRUN_HOLD_NS);
      }
    }
  }

  private void onInfo(Packet packet, long number, long nowNs) throws WireException {
    byte[] info = packet.content();
    if (sender.isStock()) {
      Assembly assembly = assemblies.find(number);
      long size = assembly != null ? assembly.layout.size() : packet.layout().size();
      describe(Description.ofStock(info, size, number), info, nowNs);
      return;
    }
    Description description = Description.decode(info);
    if (description.channelId() != channelId
        || description.epoch() != sender.id.epoch()
        || description.position().object() != number
        || description.position().file() < number
        || description.hash() == null
        || (description.isBundle() && description.size() > BundleIndex.MAX_BYTES)) {
      throw new WireException("a description does not belong to its packet");
    }
    session.authenticate(Statement.DESCRIPTION, info, () -> describe(description, info, nowNs));
  }

  private void describe(Description description, byte[] info, long nowNs) {
    long number = description.position().object();
    Assembly assembly = assemblies.find(number);
    if (assemblies.isClosed()
        || !assemblies.open.contains(number)
        || (assembly != null && assembly.isDescribed())) {
      return;
    }
    if (!port.accepts(description)) {
      assemblies.settle(number);
    } else if (assembly == null) {
      if (!staging.couldEverHold(description.stagingBytes()) && number < sender.next()) {
        assemblies.giveUp(number, number + 1, Cause.STAGING_LIMIT);
      }
    } else if (assembly.layout.size() != description.size()) {
      counters.increment(ClientCounter.BAD_PACKETS);
      assemblies.reset(number);
    } else if (!description.isCompressed() || findRoomToExpand(assembly, description, nowNs)) {
      assembly.describe(description, info);
    }
  }

  /**
   * Without room, a compressed object stays undescribed. It keeps what has arrived, and its INFO is
   * asked for again, unless there will never be room.
   */
  private boolean findRoomToExpand(Assembly assembly, Description description, long nowNs) {
    boolean couldEver = staging.couldEverHold(description.stagingBytes());
    if (couldEver && staging.makeRoomToGrow(assembly, description.expandedSize(), nowNs)) {
      return true;
    }
    assemblies.setBack(assembly.number, Cause.STAGING_LIMIT);
    if (!couldEver && assembly.number < sender.next()) {
      assemblies.reset(assembly.number);
      assemblies.giveUp(assembly.number, assembly.number + 1, Cause.STAGING_LIMIT);
    }
    return false;
  }

  private static byte[] unnamed(long number) {
    return ("object-" + number).getBytes(US_ASCII);
  }
}
