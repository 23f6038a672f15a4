package org.evencast.bench.sim;

import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.LongConsumer;
import java.util.function.ObjLongConsumer;
import org.evencast.client.core.Cause;
import org.evencast.client.core.ClientCounter;
import org.evencast.client.core.Encounter;
import org.evencast.client.core.ObjectSink;
import org.evencast.client.core.ReceiverCore;
import org.evencast.client.core.ReceiverSettings;
import org.evencast.client.core.Resume;
import org.evencast.client.core.Session;
import org.evencast.client.core.SessionPort;
import org.evencast.client.core.Stream;
import org.evencast.client.core.StreamPort;
import org.evencast.common.metrics.Counters;
import org.evencast.common.util.Buffers;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Description;
import org.evencast.wire.FileList;
import org.evencast.wire.Layout;
import org.evencast.wire.Packet;
import org.evencast.wire.Position;
import org.evencast.wire.Statement;
import org.evencast.wire.Status;
import org.evencast.wire.StreamId;
import org.evencast.wire.receipts.FileOutcome;
import org.jspecify.annotations.Nullable;

/** Drives the receiving core as the daemon does, and checks that each object ends exactly once. */
final class SimStation implements SessionPort {
  /** A packet on its way, parsed once for all stations. */
  record Arrival(Packet packet, long atNs) {}

  /** Work of the disk, and when it will be done. */
  private record Written(long atNs, Runnable then) {}

  private static final InetSocketAddress SERVER = new InetSocketAddress("198.51.100.1", 4701);
  private static final long MEMORY_BYTES = 160 << 20;

  final Counters<ClientCounter> counters = new Counters<>(ClientCounter.class);
  final Ranges delivered = new Ranges();
  final Ranges lost = new Ranges();
  final Ranges listed = new Ranges();

  /** Null if it keeps none. */
  final @Nullable SimJournal journal;

  final Map<Cause, Long> causes = new EnumMap<>(Cause.class);
  long peakMemoryBytes;
  long writtenBytes;
  long nowNs;

  private final Scenario scenario;
  private final SimPath path;
  private final ReceiverCore receiver;
  private final Session session;
  private final ObjLongConsumer<byte[]> uplink;
  private final LongConsumer onDelivery;
  private final ArrayDeque<Packet> overtaken = new ArrayDeque<>();
  private final ArrayDeque<Written> writes = new ArrayDeque<>();
  private final double diskBytesPerSecond;
  private long diskIdleNs;
  private long pollNs;

  SimStation(
      int id,
      Scenario scenario,
      double loss,
      Buffers buffers,
      SplittableRandom random,
      ObjLongConsumer<byte[]> uplink,
      LongConsumer onDelivery) {
    this.scenario = scenario;
    this.uplink = uplink;
    this.onDelivery = onDelivery;
    diskBytesPerSecond = id == scenario.stations ? scenario.diskRate.bytesPerSecond() : 0;
    path = new SimPath(scenario, loss, random.split());
    ReceiverSettings settings =
        new ReceiverSettings(
            id,
            "station-" + id,
            scenario.nack,
            false,
            scenario.maxIncomplete,
            scenario.maxStagingBytes,
            MEMORY_BYTES);
    receiver = new ReceiverCore(settings, buffers, random, () -> pollNs = 0);
    session = receiver.join(this, counters, 0, false);
    journal = scenario.receipts ? new SimJournal(receiver.receipts(), scenario) : null;
  }

  /** Lives through the time up to {@code endNs}, in which these packets reach its link. */
  void run(List<Arrival> arrivals, long endNs) {
    for (int left = overtaken.size(); left > 0; left--) {
      session.onPacket(overtaken.remove(), SERVER, nowNs);
    }
    for (int i = 0; i < arrivals.size(); i++) {
      Arrival arrival = arrivals.get(i);
      advanceTo(arrival.atNs);
      if (path.losesData(nowNs)) {
        continue;
      }
      boolean late = path.reorders();
      if (late || path.duplicates()) {
        overtaken.add(arrival.packet);
      }
      if (!late) {
        session.onPacket(arrival.packet, SERVER, nowNs);
      }
    }
    advanceTo(endNs);
    if (journal != null) {
      journal.tick(endNs);
    }
    peakMemoryBytes = Math.max(peakMemoryBytes, receiver.memoryBytes());
    if (receiver.incomplete() > scenario.maxIncomplete
        || receiver.stagingBytes() > scenario.maxStagingBytes) {
      throw new AssertionError("a station has passed its limits");
    }
  }

  long ended() {
    return delivered.count() + lost.count();
  }

  /** Whether it holds no memory, staging or incomplete object. */
  boolean isEmpty() {
    return receiver.incomplete() == 0 && receiver.stagingBytes() + receiver.memoryBytes() == 0;
  }

  private void write(Runnable then, int bytes) {
    long takesNs = diskBytesPerSecond == 0 ? 0 : (long) (bytes * 1e9 / diskBytesPerSecond);
    diskIdleNs = Math.max(diskIdleNs, nowNs) + takesNs;
    writes.add(
        new Written(
            diskIdleNs,
            () -> {
              writtenBytes += bytes;
              then.run();
            }));
  }

  private void advanceTo(long timeNs) {
    while (!writes.isEmpty() && writes.element().atNs <= timeNs) {
      writes.remove().then.run();
    }
    while (pollNs <= timeNs) {
      nowNs = Math.max(nowNs, pollNs);
      pollNs = Math.max(nowNs + 1, receiver.poll(nowNs));
    }
    nowNs = timeNs;
  }

  @Override
  public StreamPort open(StreamId id, Position start, Encounter encounter, Stream stream) {
    if (!id.equals(SimServer.STREAM)) {
      throw new AssertionError("a station has taken up a stream that nobody sends: " + id);
    }
    return new Ledger(start, stream);
  }

  @Override
  public void authenticate(Statement kind, byte[] statement, Runnable then) {
    then.run();
  }

  @Override
  public void sendNack(StreamId id, InetSocketAddress to, byte[] nack) {
    if (!scenario.nack) {
      throw new AssertionError("a one-way station has sent a datagram");
    }
    if (!path.losesNack(nowNs)) {
      uplink.accept(nack, nowNs);
    }
  }

  private final class Ledger implements StreamPort {
    private final Position start;
    private final Stream stream;

    Ledger(Position start, Stream stream) {
      this.start = start;
      this.stream = stream;
    }

    @Override
    public Resume resume() {
      return new Resume(start.object(), new Ranges(), List.of());
    }

    @Override
    public ObjectSink stage(long object, Layout layout) {
      return new SimStaging(
          object,
          layout,
          scenario.payload,
          SimStation.this::write,
          () -> {
            end(delivered, object, object + 1);
            onDelivery.accept(object);
            stream.settled(object);
          });
    }

    @Override
    public boolean accepts(Description description) {
      return true;
    }

    @Override
    public void gaveUp(long from, long to, Cause cause) {
      end(lost, from, to);
      if (journal != null) {
        journal.settled(FileOutcome.PACKET_LOSS, from, to, nowNs);
      }
      causes.merge(cause, to - from, Long::sum);
    }

    @Override
    public void advanced(Status status, long floor) {
      if (SimStation.this.ended() < floor - start.object()) {
        throw new AssertionError("the floor has passed an object that did not end");
      }
    }

    @Override
    public void listed(FileList page) {
      page.entries().forEach(entry -> listed.add(entry.object()));
    }

    @Override
    public boolean canCatchUp() {
      return false;
    }

    @Override
    public boolean isCongested() {
      return false;
    }

    @Override
    public boolean isCatchingUp() {
      return false;
    }

    @Override
    public void suspended() {
      throw new AssertionError("a live stream was let go");
    }

    @Override
    public void ended() {
      throw new AssertionError("a live stream was ended");
    }

    private void end(Ranges outcome, long from, long to) {
      if (delivered.next(from) < to || lost.next(from) < to) {
        throw new AssertionError("object " + from + " has ended twice");
      }
      outcome.add(from, to);
    }
  }
}
