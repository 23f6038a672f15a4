package org.evencast.server.core;

import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.evencast.common.metrics.Counters;
import org.evencast.common.util.BufferPool;
import org.evencast.wire.Layout;
import org.evencast.wire.Nack;
import org.evencast.wire.Packet;
import org.evencast.wire.Position;
import org.evencast.wire.Report;
import org.evencast.wire.Request;
import org.evencast.wire.Statement;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireException;

/** A transmitter on a virtual clock, whose packets are recorded. */
final class Rig {
  static final long MS = 1_000_000;
  static final int OVERHEAD = 42;

  record Sent(long atNs, int bytes, Packet.Kind kind, long object, int symbol, boolean repair) {}

  final Transmitter transmitter;
  final List<Sent> sent = new ArrayList<>();
  long nowNs;

  /** How late the driver wakes. */
  LongSupplier lateness = () -> 0;

  private final ArrayDeque<Runnable> completions = new ArrayDeque<>();

  Rig(long bitsPerSecond) {
    transmitter =
        new Transmitter(
            LinkSettings.service(bitsPerSecond, false), new BufferPool(8 << 20), () -> {}, 0);
  }

  Channel channel(int priority, long least, long most) {
    return new Channel(priority, least, most);
  }

  Channel channel() {
    return channel(0, 0, Long.MAX_VALUE);
  }

  void run(long millis) {
    for (long endNs = nowNs + millis * MS; nowNs < endNs; ) {
      transmitter.poll(nowNs);
      long nextNs = transmitter.flushed(nowNs);
      if (!completions.isEmpty()) {
        nextNs = Math.min(nextNs, nowNs + 100_000);
      }
      while (!completions.isEmpty()) {
        completions.remove().run();
      }
      nowNs = Math.min(endNs, Math.max(nowNs + 1000, nextNs) + lateness.getAsLong());
    }
  }

  final class Channel implements ChannelPort {
    final Counters<ServerCounter> counters = new Counters<>(ServerCounter.class);
    final ChannelSender sender;
    final List<Boolean> passes = new ArrayList<>();
    int reportedBlocks;
    boolean writable = true;
    boolean readable = true;
    private final StreamId id = new StreamId("server", "channel", 7);
    private long next;

    private Channel(int priority, long least, long most) {
      Protection none = new Protection(0.0, 0, 0);
      ChannelSettings settings =
          new ChannelSettings(priority, least, most, OVERHEAD, none, true, false, 0, null, null);
      sender = transmitter.add(id, settings, Position.START, this, counters, nowNs);
    }

    Channel offer(long size) {
      Outgoing object = new Outgoing(next, new Layout(size, 1280, 128), new byte[80], 0);
      sender.admit(new Pass(object, new Position(next, next), Lane.of(size), 0, List.of()), nowNs);
      next++;
      return this;
    }

    /** A NACK from a station that had heard the channel up to {@code heardNs}. */
    void nack(int station, long heardNs, Request... requests) {
      Report report = new Report("s" + station, 0, 0, 0, 0, 0);
      long echoUs = heardNs / 1000 + 1_000_000;
      sender.onNack(
          new Nack(station, id.sourceId(), 7, echoUs, 7, report, List.of(requests)),
          new InetSocketAddress("198.51.100.2", 9),
          nowNs);
    }

    double megabits() {
      return counters.get(ServerCounter.BYTES) * 8 / 1e6;
    }

    @Override
    public boolean isWritable() {
      return writable;
    }

    @Override
    public void send(byte[] bytes, int length) {
      Packet packet = new Packet();
      try {
        packet.parse(Arrays.copyOf(bytes, length), 0, length);
      } catch (WireException e) {
        throw new AssertionError(e);
      }
      int size = length + OVERHEAD;
      sent.add(
          new Sent(
              nowNs, size, packet.kind(), packet.object(), packet.symbol(), packet.isRepair()));
    }

    @Override
    public void read(BlockRead read) {
      completions.add(readable ? read::done : read::failed);
    }

    @Override
    public void roomMade() {}

    @Override
    public void progressed(Pass pass, int blocks) {
      reportedBlocks = blocks;
    }

    @Override
    public void passed(Pass pass, boolean whole) {
      passes.add(whole);
    }

    @Override
    public void recall(long from, long to) {
      completions.add(() -> sender.recalled(List.of()));
    }

    @Override
    public void sign(Statement kind, byte[] statement, Consumer<byte[]> then) {
      then.accept(statement);
    }
  }
}
