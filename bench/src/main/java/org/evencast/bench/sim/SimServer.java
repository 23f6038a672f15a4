package org.evencast.bench.sim;

import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.evencast.bench.simhost.Events;
import org.evencast.common.metrics.Counters;
import org.evencast.common.util.BufferPool;
import org.evencast.common.util.Ranges;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.server.core.BlockRead;
import org.evencast.server.core.ChannelPort;
import org.evencast.server.core.ChannelSender;
import org.evencast.server.core.ChannelSettings;
import org.evencast.server.core.Lane;
import org.evencast.server.core.LinkSettings;
import org.evencast.server.core.Outgoing;
import org.evencast.server.core.Pass;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.core.StationView;
import org.evencast.server.core.Transmitter;
import org.evencast.wire.Description;
import org.evencast.wire.FileList;
import org.evencast.wire.Layout;
import org.evencast.wire.Nack;
import org.evencast.wire.Position;
import org.evencast.wire.Sha256;
import org.evencast.wire.Statement;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireException;

/** Drives the sending core as the daemon does, with one channel. Each file is one object. */
final class SimServer implements ChannelPort {
  static final StreamId STREAM = new StreamId("simulated", "data", 1_700_000_000_000L);
  static final int SEGMENT = 1280;

  /** UDP, IPv4 and Ethernet. */
  static final int OVERHEAD = 42;

  private static final int BLOCK = 128;
  private static final long READ_NS = 200_000;
  private static final long DATABASE_NS = 2_000_000;
  private static final Sha256 NO_HASH = Sha256.of(new byte[32]);

  private record Queued(WorkloadFile file, long queuedNs) {}

  final Counters<ServerCounter> counters = new Counters<>(ServerCounter.class);
  final ChannelSender channel;

  private final Scenario scenario;
  private final Events events;
  private final Consumer<byte[]> air;
  private final Transmitter transmitter;
  private final Map<Lane, ArrayDeque<Queued>> queues = new EnumMap<>(Lane.class);
  private final List<Outgoing> objects = new ArrayList<>();
  private final Ranges passed;
  private final Ranges expired;
  private long pollNs = Long.MAX_VALUE;
  private int offered;

  SimServer(Scenario scenario, Events events, Consumer<byte[]> air) {
    this.scenario = scenario;
    this.events = events;
    this.air = air;
    passed = Ranges.of(0, scenario.firstObject);
    expired = passed.copy();
    transmitter =
        new Transmitter(
            new LinkSettings(scenario.rate.bitsPerSecond(), LinkSettings.DEFAULT_REPAIR_SHARE),
            scenario.payload ? new BufferPool(16 << 20) : Payload.hollow(),
            () -> pollAt(events.now()),
            0);
    ChannelSettings settings =
        new ChannelSettings(
            0,
            0,
            Long.MAX_VALUE,
            OVERHEAD,
            scenario.protection,
            true,
            false,
            1_000_000_000,
            null,
            null);
    channel = transmitter.add(STREAM, settings, position(scenario.firstObject), this, counters, 0);
    declareFloors();
  }

  void offer(WorkloadFile file) {
    offered++;
    queues
        .computeIfAbsent(Lane.of(file.size()), lane -> new ArrayDeque<>())
        .add(new Queued(file, events.now()));
    roomMade();
  }

  int offered() {
    return offered;
  }

  boolean hasPassedAll() {
    return passed.count() == scenario.firstObject + offered;
  }

  long queuedNs(long object) {
    return object(object).stored();
  }

  List<StationView> stations() {
    return channel.stations(events.now());
  }

  void onDatagram(byte[] datagram, InetSocketAddress from) {
    try {
      channel.onNack(Nack.decode(datagram, 0, datagram.length), from, events.now());
    } catch (WireException e) {
      if (scenario.damage == 0) {
        throw new AssertionError("a station sent a malformed NACK", e);
      }
    }
  }

  @Override
  public boolean isWritable() {
    return true;
  }

  @Override
  public void send(byte[] packet, int length) {
    air.accept(Arrays.copyOf(packet, length));
  }

  @Override
  public void read(BlockRead read) {
    if (scenario.payload) {
      for (int i = 0; i < read.length(); i++) {
        read.buffer()[i] = Payload.at(read.object().number(), read.offset() + i);
      }
      read.encode();
    }
    events.after(READ_NS, read::done);
  }

  @Override
  public void roomMade() {
    events.after(DATABASE_NS, this::admit);
  }

  @Override
  public void progressed(Pass pass, int blocks) {}

  @Override
  public void passed(Pass pass, boolean whole) {
    if (pass.lane() != Lane.REPEAT && !scenario.repeatAfter.isZero()) {
      Pass again = new Pass(pass.object(), pass.position(), Lane.REPEAT, 0, List.of());
      events.after(scenario.repeatAfter.toNanos(), () -> channel.admit(again, events.now()));
      return;
    }
    events.after(DATABASE_NS, () -> advance(passed, pass));
    events.after(scenario.retain.toNanos() + DATABASE_NS, () -> advance(expired, pass));
  }

  @Override
  public void recall(long from, long to) {
    List<Outgoing> found = new ArrayList<>();
    for (long number = from; number < to; number++) {
      found.add(object(number));
    }
    events.after(DATABASE_NS, () -> channel.recalled(found));
  }

  @Override
  public void sign(Statement kind, byte[] statement, Consumer<byte[]> then) {
    then.accept(statement);
  }

  private void admit() {
    queues.forEach(
        (lane, queue) -> {
          while (!queue.isEmpty() && channel.room(lane) > 0) {
            channel.admit(number(queue.remove(), lane), events.now());
          }
        });
  }

  private Pass number(Queued queued, Lane lane) {
    long number = scenario.firstObject + objects.size();
    String name = queued.file.name();
    long size = queued.file.size();
    Position position = position(number);
    byte[] info =
        new Description(name, size, NO_HASH, 0, 0, STREAM.channelId(), STREAM.epoch(), position, 1)
            .encode();
    Outgoing object = new Outgoing(number, new Layout(size, SEGMENT, BLOCK), info, queued.queuedNs);
    objects.add(object);
    FileList.Entry entry = new FileList.Entry(number, number, true, true, name, size, false);
    return new Pass(object, position, lane, 0, List.of(entry));
  }

  private Outgoing object(long number) {
    return objects.get((int) (number - scenario.firstObject));
  }

  private void advance(Ranges floor, Pass pass) {
    floor.add(pass.object().number());
    declareFloors();
  }

  private void declareFloors() {
    channel.floors(position(passed.nextAbsent(0)), position(expired.nextAbsent(0)));
  }

  private static Position position(long number) {
    return new Position(number, number);
  }

  private void pollAt(long atNs) {
    if (atNs < pollNs) {
      pollNs = atNs;
      events.at(atNs, () -> poll(atNs));
    }
  }

  private void poll(long armedNs) {
    if (armedNs == pollNs) {
      pollNs = Long.MAX_VALUE;
      transmitter.poll(events.now());
      pollAt(Math.max(events.now() + 1000, transmitter.flushed(events.now())));
    }
  }
}
