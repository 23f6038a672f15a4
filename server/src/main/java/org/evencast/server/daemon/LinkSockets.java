package org.evencast.server.daemon;

import io.netty.util.collection.IntObjectHashMap;
import io.netty.util.collection.IntObjectMap;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import org.evencast.common.host.HostClock;
import org.evencast.common.metrics.Counters;
import org.evencast.common.net.Alarm;
import org.evencast.common.net.DatagramHandler;
import org.evencast.common.net.MultipathSender;
import org.evencast.common.net.PacketLoop;
import org.evencast.common.net.SenderOptions;
import org.evencast.common.util.BufferPool;
import org.evencast.server.core.PacketOutlet;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.core.Transmitter;
import org.evencast.server.settings.Destination;
import org.evencast.server.settings.LinkConfig;
import org.evencast.wire.Nack;
import org.evencast.wire.StreamId;

/** Connects the transmitter to the clock and the sockets. Confined to the packet loop. */
final class LinkSockets {
  private static final long IDLE_BUFFER_BYTES = 16 << 20;

  final Transmitter transmitter;

  /** A copy of the transmitter's rate, which other threads may read. */
  volatile long allowedBitsPerSecond;

  private LongPredicate maySend = nowNs -> true;
  private final PacketLoop loop;
  private final HostClock dating;
  private final Alarm alarm;
  private final List<Socket> unflushed = new ArrayList<>();
  private final IntObjectMap<DatagramHandler> bySourceId = new IntObjectHashMap<>();

  /** {@code dating} is the clock that dates the files. */
  LinkSockets(PacketLoop loop, HostClock dating, LinkConfig link) {
    this.loop = loop;
    this.dating = dating;
    alarm = loop.newAlarm(this::poll);
    transmitter =
        new Transmitter(
            link.settings(), new BufferPool(IDLE_BUFFER_BYTES), this::wake, loop.clock().nanos());
    allowedBitsPerSecond = transmitter.bitsPerSecond();
    setWallClock();
  }

  void setWallClock() {
    transmitter.setWallClock(dating.millis(), loop.clock().nanos());
  }

  /**
   * While the test fails at the time of a poll, nothing is sent or dropped, until {@link #wake}.
   */
  void sendOnlyIf(LongPredicate test) {
    maySend = test;
  }

  /** Opens a socket for a group. Stray datagrams that reach it are counted in {@code counters}. */
  Socket open(LinkConfig link, Destination to, Counters<ServerCounter> counters) {
    MultipathSender sender =
        new MultipathSender(
            link.interfaces().stream()
                .map(name -> new SenderOptions(name, to.ttl(), to.dscp(), link.offload()))
                .map(options -> loop.openSender(to.address(), options, nacks(counters)))
                .toList());
    sender.whenWritable(this::wake);
    return new Socket(sender);
  }

  void route(StreamId stream, DatagramHandler nacks) {
    bySourceId.put(stream.sourceId(), nacks);
  }

  void unroute(StreamId stream) {
    bySourceId.remove(stream.sourceId());
  }

  /** Hands each NACK to the channel that it names, and counts all else in {@code strays}. */
  DatagramHandler nacks(Counters<ServerCounter> strays) {
    return (data, offset, length, from, nowNs) -> {
      DatagramHandler recipient = bySourceId.get(Nack.peekSourceId(data, offset, length));
      if (recipient == null) {
        strays.increment(ServerCounter.BAD_PACKETS);
      } else {
        recipient.onDatagram(data, offset, length, from, nowNs);
      }
    };
  }

  void wake() {
    alarm.wakeNoLaterThan(loop.clock().nanos());
  }

  private void poll(long nowNs) {
    if (!maySend.test(nowNs)) {
      return;
    }
    transmitter.poll(nowNs);
    allowedBitsPerSecond = transmitter.bitsPerSecond();
    for (int i = 0; i < unflushed.size(); i++) {
      unflushed.get(i).flush();
    }
    unflushed.clear();
    alarm.wakeAt(transmitter.flushed(loop.clock().nanos()));
  }

  /** A socket that is flushed after each poll in which it was sent to. */
  final class Socket implements PacketOutlet {
    final MultipathSender sender;
    private boolean listed;

    private Socket(MultipathSender sender) {
      this.sender = sender;
    }

    @Override
    public boolean isWritable() {
      return sender.isWritable();
    }

    @Override
    public void send(byte[] packet, int length) {
      sender.send(packet, length);
      if (!listed) {
        listed = true;
        unflushed.add(this);
      }
    }

    private void flush() {
      listed = false;
      sender.flush();
    }
  }
}
