package org.evencast.bench.sim;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.evencast.bench.simhost.Events;
import org.evencast.common.metrics.Counters;
import org.evencast.common.units.ByteSize;
import org.evencast.common.util.BufferPool;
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
import org.evencast.server.queue.QueueNews;
import org.evencast.server.queue.QueueRules;
import org.evencast.server.queue.QueueState;
import org.evencast.server.queue.Retention;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.queue.SendQueue;
import org.evencast.server.queue.Signer;
import org.evencast.server.settings.Coding;
import org.evencast.server.settings.QueuePolicy;
import org.evencast.wire.Nack;
import org.evencast.wire.Position;
import org.evencast.wire.Sha256;
import org.evencast.wire.Statement;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireException;
import org.jspecify.annotations.Nullable;

/**
 * Drives the sending core and the queue as the daemon does, with one channel. Each file is one
 * object.
 */
final class SimServer implements ChannelPort {
  static final StreamId STREAM = new StreamId("simulated", "data", 1_700_000_000_000L);
  static final int SEGMENT = 1280;

  /** UDP, IPv4 and Ethernet. */
  static final int OVERHEAD = 42;

  private static final int BLOCK = 128;
  private static final long READ_NS = 200_000;
  private static final long DATABASE_NS = 2_000_000;
  private static final long TICK_NS = 250_000_000;
  private static final Sha256 NO_HASH = Sha256.of(new byte[32]);
  private static final ByteSize NO_LIMIT = new ByteSize(Long.MAX_VALUE);

  final Counters<ServerCounter> counters = new Counters<>(ServerCounter.class);
  final ChannelSender channel;

  /** Null if it takes no receipts. */
  final @Nullable SimAccounts accounts;

  private final Scenario scenario;
  private final Events events;
  private final Consumer<byte[]> air;
  private final Transmitter transmitter;
  private final Coding coding;
  private final QueuePolicy policy;
  private final MemoryQueueStorage storage;
  private final SendQueue queue;
  private final Retention retention = new Retention();
  private QueueNews news = new QueueNews();
  private boolean committing;
  private long lastId;
  private long pollNs = Long.MAX_VALUE;
  private int offered;

  SimServer(Scenario scenario, Events events, Consumer<byte[]> air) {
    this.scenario = scenario;
    this.events = events;
    this.air = air;
    coding = new Coding(SEGMENT, BLOCK, scenario.protection, false);
    int repeats = scenario.repeatAfter.isZero() ? 0 : 1;
    policy =
        new QueuePolicy(NO_LIMIT, null, repeats, scenario.repeatAfter, scenario.retain, NO_LIMIT);
    Position first = new Position(scenario.firstObject, scenario.firstObject);
    storage = new MemoryQueueStorage(first);
    queue = new SendQueue(storage, STREAM, Signer.NONE, this::nextId);
    transmitter =
        new Transmitter(
            scenario.oneOff
                ? LinkSettings.oneOff(scenario.rate.bitsPerSecond(), scenario.adapts)
                : LinkSettings.service(scenario.rate.bitsPerSecond(), scenario.adapts),
            scenario.payload ? new BufferPool(16 << 20) : Payload.hollow(),
            () -> pollAt(events.now()),
            0);
    ChannelSettings settings =
        new ChannelSettings(
            0,
            scenario.minRate.bitsPerSecond(),
            Long.MAX_VALUE,
            OVERHEAD,
            scenario.protection,
            true,
            false,
            1_000_000_000,
            null,
            null);
    channel = transmitter.add(STREAM, settings, first, this, counters, 0);
    channel.floors(first, first);
    accounts = scenario.receipts ? new SimAccounts(channel, counters) : null;
    events.after(TICK_NS, this::tick);
  }

  void offer(WorkloadFile file) {
    offered++;
    news.sealed.add(
        new SealedObject(nextId(), file.name(), file.size(), NO_HASH, 0, 1, null, null));
    commitSoon();
  }

  int offered() {
    return offered;
  }

  /** How many files have yet to be sent. */
  long waiting() {
    return scenario.firstObject + offered - queue.state().passed().object();
  }

  boolean hasPassedAll() {
    return waiting() == 0;
  }

  long queuedNs(long object) {
    return storage.row(object).id() * 1000;
  }

  long size(long object) {
    return storage.row(object).object().size();
  }

  List<StationView> stations() {
    return channel.stations(events.now());
  }

  void onDatagram(byte[] datagram, InetSocketAddress from) {
    try {
      Nack nack = Nack.decode(datagram, 0, datagram.length);
      channel.onNack(nack, from, events.now());
      if (accounts != null) {
        accounts.hear(nack, events.now());
      }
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
    commitSoon();
  }

  @Override
  public void progressed(Pass pass, int blocks) {}

  @Override
  public void passed(Pass pass, boolean whole) {
    news.passed.put(pass.object().stored(), whole);
    commitSoon();
  }

  @Override
  public void recall(long from, long to) {
    List<Outgoing> found = new ArrayList<>();
    for (long number = from; number < to; number++) {
      found.add(storage.row(number).outgoing());
    }
    events.after(DATABASE_NS, () -> channel.recalled(found));
  }

  @Override
  public void sign(Statement kind, byte[] statement, Consumer<byte[]> then) {
    then.accept(statement);
  }

  private void commitSoon() {
    if (!committing) {
      committing = true;
      events.after(DATABASE_NS, this::commit);
    }
  }

  private void commit() {
    committing = false;
    SendQueue.Result result = queue.advance(news, rules());
    news = new QueueNews();
    result.admissions().forEach(admission -> channel.admit(admission.pass(), events.now()));
    channel.floors(result.state().passed(), result.state().retained());
    if (rules().isDue(result.state())) {
      commitSoon();
    }
  }

  /** Lets objects be repeated and released on time. */
  private void tick() {
    QueueState state = queue.state();
    if (news.removed.isEmpty() && retention.isDue(state, policy, false, nowUs())) {
      List<Retention.Kept> oldest =
          LongStream.range(state.retained().object(), state.passed().object())
              .mapToObj(storage::row)
              .map(
                  row ->
                      new Retention.Kept(
                          row.id(), row.object().size(), 1, row.passedUs(), row.end()))
              .toList();
      news.removed.add(retention.plan(state, List.of(), oldest, policy, 0, false, nowUs()));
    }
    commitSoon();
    events.after(TICK_NS, this::tick);
  }

  private QueueRules rules() {
    Map<Lane, Long> room = new EnumMap<>(Lane.class);
    for (Lane lane : Lane.values()) {
      room.put(lane, channel.room(lane));
    }
    return new QueueRules(coding, policy, room, nowUs());
  }

  private long nextId() {
    lastId = Math.max(lastId + 1, nowUs());
    return lastId;
  }

  private long nowUs() {
    return events.now() / 1000;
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
