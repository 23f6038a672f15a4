package org.evencast.client.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import org.evencast.common.metrics.Counters;
import org.evencast.common.util.BufferPool;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Description;
import org.evencast.wire.FileList;
import org.evencast.wire.Layout;
import org.evencast.wire.Nack;
import org.evencast.wire.Packet;
import org.evencast.wire.Position;
import org.evencast.wire.Report;
import org.evencast.wire.Request;
import org.evencast.wire.Statement;
import org.evencast.wire.Status;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireException;

/** A station's core on a virtual clock, with a driver that stages in memory and takes notes. */
final class CoreFixture implements SessionPort {
  static final int STATION = 17;

  record Asked(long atNs, List<Request> requests) {}

  record GivenUp(long from, long to, Cause cause) {}

  // What a test may set before it starts.
  boolean returnPath = true;
  boolean trusting;
  int maxIncomplete = 100;
  long maxStagingBytes = 1 << 20;
  long maxMemoryBytes = 1 << 20;
  Resume resume = new Resume(0, new Ranges(), List.of());

  // What it may change at any time.
  InetSocketAddress source = new InetSocketAddress("198.51.100.1", 4701);
  boolean catchUp;
  boolean catchingUp;
  boolean congested;
  boolean authentic = true;
  boolean hashesMatch = true;
  boolean diskStalled;
  int longestPacket = Integer.MAX_VALUE;
  Predicate<Description> wanted = description -> true;

  // What has happened.
  final Counters<ClientCounter> counters = new Counters<>(ClientCounter.class);
  final List<Long> published = new ArrayList<>();
  final List<Long> left = new ArrayList<>();
  final List<Long> discarded = new ArrayList<>();
  final List<GivenUp> givenUp = new ArrayList<>();
  final List<Asked> nacks = new ArrayList<>();
  final List<Report> reports = new ArrayList<>();
  final List<StreamId> opened = new ArrayList<>();
  final List<StreamId> suspended = new ArrayList<>();
  final List<StreamId> ended = new ArrayList<>();
  final List<Status> told = new ArrayList<>();
  long floor;
  Ranges stillGivenUp = new Ranges();
  int timesTold;
  SendTimeline timeline = SendTimeline.EMPTY;
  SendTimeline timelineAtGiveUp = SendTimeline.EMPTY;
  long nowNs = 1_000_000_000;

  ReceiverCore core;
  Session session;
  Stream stream;

  /** Each object's blocks as they are on disk. Parity follows a block's source symbols. */
  private final Map<String, byte[]> disk = new HashMap<>();

  private final ArrayDeque<Runnable> diskAnswers = new ArrayDeque<>();
  private long pollNs;

  /** Joins the group, and returns a sender that the station has heard and believes. */
  ScriptedSender start() {
    join();
    ScriptedSender sender = new ScriptedSender(this, 1000);
    sender.idle(200);
    return sender;
  }

  void join() {
    ReceiverSettings settings =
        new ReceiverSettings(
            STATION, "north", returnPath, trusting, maxIncomplete, maxStagingBytes, maxMemoryBytes);
    core =
        new ReceiverCore(
            settings, new BufferPool(1 << 20), new SplittableRandom(1), () -> pollNs = 0);
    session = core.join(this, counters, nowNs, false);
  }

  void receive(byte[] datagram, int length) {
    if (length > longestPacket) {
      return;
    }
    Packet packet = new Packet();
    try {
      packet.parse(datagram, 0, length);
    } catch (WireException e) {
      throw new AssertionError(e);
    }
    session.onPacket(packet, source, nowNs);
    pass(0);
  }

  void pass(long millis) {
    while (!diskStalled && !diskAnswers.isEmpty()) {
      diskAnswers.remove().run();
    }
    long endNs = nowNs + millis * 1_000_000;
    while (pollNs <= endNs) {
      nowNs = Math.max(nowNs, pollNs);
      pollNs = Math.max(nowNs + 1, core.poll(nowNs));
    }
    nowNs = endNs;
  }

  List<Request> lastNack() {
    assertThat(nacks).isNotEmpty();
    return nacks.get(nacks.size() - 1).requests;
  }

  void assertHoldsNothing() {
    pass(0);
    assertThat(core.incomplete()).as("incomplete objects").isZero();
    assertThat(core.stagingBytes()).as("staging").isZero();
    assertThat(core.memoryBytes()).as("memory").isZero();
  }

  @Override
  public StreamPort open(StreamId id, Position start, Encounter encounter, Stream heard) {
    opened.add(id);
    stream = heard;
    return new Driver(id, heard);
  }

  @Override
  public void authenticate(Statement kind, byte[] statement, Runnable then) {
    if (authentic) {
      then.run();
    }
  }

  @Override
  public void sendNack(StreamId id, InetSocketAddress to, byte[] datagram) {
    try {
      Nack nack = Nack.decode(datagram, 0, datagram.length);
      reports.add(nack.report());
      if (!nack.requests().isEmpty()) {
        nacks.add(new Asked(nowNs, nack.requests()));
      }
    } catch (WireException e) {
      throw new AssertionError(e);
    }
  }

  private final class Driver implements StreamPort {
    private final StreamId id;
    private final Stream driven;

    Driver(StreamId id, Stream driven) {
      this.id = id;
      this.driven = driven;
    }

    @Override
    public Resume resume() {
      return resume;
    }

    @Override
    public ObjectSink stage(long object, Layout layout) {
      return new Sink(driven, object, layout);
    }

    @Override
    public boolean accepts(Description description) {
      return wanted.test(description);
    }

    @Override
    public void gaveUp(long from, long to, Cause cause) {
      if (givenUp.isEmpty()) {
        timelineAtGiveUp = timeline;
      }
      givenUp.add(new GivenUp(from, to, cause));
    }

    @Override
    public void advanced(Status status, long newFloor) {
      told.add(status);
      floor = newFloor;
    }

    @Override
    public void stillGivenUp(Ranges objects) {
      stillGivenUp = objects;
    }

    @Override
    public void timed(SendTimeline news) {
      timesTold++;
      news.points().forEach(point -> timeline = timeline.then(point));
    }

    @Override
    public void listed(FileList page) {}

    @Override
    public boolean canCatchUp() {
      return catchUp;
    }

    @Override
    public boolean isCongested() {
      return congested;
    }

    @Override
    public boolean isCatchingUp() {
      return catchingUp;
    }

    @Override
    public void suspended() {
      suspended.add(id);
    }

    @Override
    public void ended() {
      ended.add(id);
    }
  }

  /** Checks the bytes of each object that it publishes. */
  private final class Sink implements ObjectSink {
    private final Stream driven;
    private final long object;
    private final Layout layout;

    Sink(Stream driven, long object, Layout layout) {
      this.driven = driven;
      this.object = object;
      this.layout = layout;
    }

    @Override
    public void describe(Description description, byte[] info) {}

    @Override
    public void write(Block block) {
      byte[] stored = stored(block.index());
      int size = layout.segmentSize();
      if (block.isDecodable()) {
        block.<RuntimeException>decode(
            (symbol, target, offset) ->
                System.arraycopy(stored, symbol * size, target, offset, size));
        System.arraycopy(block.source(), 0, stored, 0, layout.blockBytes(block.index()));
      } else {
        for (int symbol : block.held().stream().toArray()) {
          boolean source = symbol < block.length();
          int offset = source ? symbol * size : block.parityOffset(symbol);
          System.arraycopy(
              source ? block.source() : block.parity(), offset, stored, symbol * size, size);
        }
      }
      diskAnswers.add(block::release);
    }

    @Override
    public void finish() {
      ByteArrayOutputStream whole = new ByteArrayOutputStream();
      for (int block = 0; block < layout.blocks(); block++) {
        whole.write(stored(block), 0, layout.blockBytes(block));
      }
      assertThat(whole.toByteArray()).isEqualTo(ScriptedSender.content(object));
      diskAnswers.add(this::answer);
    }

    @Override
    public void discard() {
      discarded.add(object);
      disk.keySet().removeIf(key -> key.startsWith(object + "/"));
    }

    @Override
    public void leave() {
      left.add(object);
    }

    private void answer() {
      if (hashesMatch) {
        published.add(object);
        driven.settled(object);
      } else {
        driven.spoiled(object, Cause.HASH_MISMATCH);
      }
    }

    private byte[] stored(int block) {
      return disk.computeIfAbsent(
          object + "/" + block, key -> new byte[256 * layout.segmentSize()]);
    }
  }
}
