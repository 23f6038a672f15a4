package org.evencast.server.daemon;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.evencast.common.metrics.Counters;
import org.evencast.common.net.DatagramHandler;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.net.MulticastReceiver;
import org.evencast.common.net.PacketLoop;
import org.evencast.server.access.Restriction;
import org.evencast.server.core.ReceiptGate;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.wire.Nack;
import org.evencast.wire.Report;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireException;
import org.jspecify.annotations.Nullable;

/**
 * Takes in what stations send to a channel: checks who may, and passes NACKs to the senders and
 * receipts to their gate. Confined to the packet loop, except as noted.
 */
final class ChannelFeedback implements DatagramHandler {
  private final StreamId stream;
  private final Supplier<ChannelConfig> config;
  private final StreamSenders senders;
  private final @Nullable Restriction restriction;
  private final Counters<ServerCounter> packets;
  private final LinkSockets sockets;
  private final List<MulticastReceiver> groupNacks;

  /** Null while the channel takes no receipts. */
  private @Nullable ReceiptGate receipts;

  /** Starts listening. {@code restriction} is null for an open channel. */
  ChannelFeedback(
      SendingRuntime runtime,
      StreamId stream,
      Supplier<ChannelConfig> config,
      StreamSenders senders,
      @Nullable Restriction restriction,
      Counters<ServerCounter> packets) {
    this.stream = stream;
    this.config = config;
    this.senders = senders;
    this.restriction = restriction;
    this.packets = packets;
    sockets = runtime.sockets;
    groupNacks =
        config.get().coding().stock()
            ? runtime.link().interfaces().stream()
                .map(name -> joinForNacks(runtime.loop, name))
                .toList()
            : List.of();
    sockets.route(stream, this);
  }

  @Override
  public void onDatagram(byte[] data, int offset, int length, InetSocketAddress from, long nowNs) {
    if (!config.get().access().allows(from.getAddress())) {
      packets.increment(ServerCounter.BAD_PACKETS);
      return;
    }
    try {
      Nack nack =
          restriction == null
              ? Nack.decode(data, offset, length)
              : restriction.openNack(data, offset, length, senders.current.clockUs(nowNs));
      senders.onNack(nack, from, nowNs);
      takeReceipts(nack, nowNs);
    } catch (WireException e) {
      packets.increment(ServerCounter.BAD_PACKETS);
    }
  }

  void askForReceipts(ReceiptGate gate) {
    receipts = gate;
    senders.current.askForReceipts(gate);
  }

  /** Why it cannot hear the NACKs on the group. Any thread may ask. */
  Optional<String> problem() {
    return groupNacks.stream().flatMap(nacks -> nacks.problem().stream()).findFirst();
  }

  void close() {
    sockets.unroute(stream);
    groupNacks.forEach(MulticastReceiver::close);
  }

  /**
   * Plain NORM receivers send NACKs to the group, where the channel's own packets come back too.
   */
  private MulticastReceiver joinForNacks(PacketLoop loop, String interfaceName) {
    DatagramHandler nacks = sockets.nacks(packets);
    return loop.join(
        new GroupAddress(config.get().destination().address().group(), null),
        interfaceName,
        (data, offset, length, from, nowNs) -> {
          if (Nack.isNack(data, offset, length)) {
            nacks.onDatagram(data, offset, length, from, nowNs);
          }
        });
  }

  /** On a restricted channel a station goes by the name of its key, which it cannot choose. */
  private void takeReceipts(Nack nack, long nowNs) {
    ReceiptGate gate = receipts;
    Report report = nack.report();
    if (gate == null || report == null || nack.epoch() != stream.epoch()) {
      return;
    }
    String own = report.name();
    if (restriction == null) {
      gate.hear(nack, own, "", nowNs);
    } else {
      String alias = restriction.lists(own) ? "" : own;
      restriction.listedName(nack.station()).ifPresent(name -> gate.hear(nack, name, alias, nowNs));
    }
    senders.current.askForReceipts(gate);
  }
}
