package org.evencast.client.core;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.evencast.common.metrics.Counters;
import org.evencast.wire.FileList;
import org.evencast.wire.Heartbeat;
import org.evencast.wire.Lineage;
import org.evencast.wire.Nack;
import org.evencast.wire.Norm;
import org.evencast.wire.Packet;
import org.evencast.wire.Report;
import org.evencast.wire.Request;
import org.evencast.wire.Statement;
import org.evencast.wire.Status;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireException;
import org.jspecify.annotations.Nullable;

/** One sender's stream as a station follows it. The driver tells it how each object ended. */
public final class Stream {
  private static final long SECOND_NS = 1_000_000_000;

  /** Heartbeats name limited stations in turn, so one mention holds for a while. */
  private static final long LIMITED_NS = 5 * SECOND_NS;

  /** Shorter than the time between two readings of the drops, so that asking never stops. */
  private static final long OVERRUN_HOLD_NS = SECOND_NS / 10;

  private static final long LEDGER_NS = SECOND_NS / 2;

  /** The parts that exist once the driver has accepted the stream. */
  private record Parts(
      StreamPort port,
      Assemblies assemblies,
      GiveUpPolicy patience,
      NackScheduler feedback,
      PacketSorter intake) {}

  final StreamId id;
  final int sourceId;
  final int instanceId;
  final long openedNs;
  long heardNs;

  private final SessionPort session;
  private final ReceiverResources commons;
  private final Counters<ClientCounter> counters;
  private final ChecksumPolicy checksums;
  private final LossMeter meter = new LossMeter();
  private final MtuDetector mtu = new MtuDetector();
  private @Nullable Parts parts;
  private @Nullable StockSender stock;
  private InetSocketAddress sender;
  private @Nullable Heartbeat marks;
  private long marksNs;

  private long dataNs;
  private long limitedUntilNs;
  private int fecId = Norm.FEC_SMALL_BLOCK;
  private int nacksSent;
  private boolean closed;

  private byte[] lastStatusBytes = Block.NONE;
  private @Nullable Status lastStatus;
  private @Nullable Status believed;
  private @Nullable Status told;
  private long toldFloor;
  private long toldNs;

  Stream(
      StreamId id,
      Packet first,
      InetSocketAddress sender,
      SessionPort session,
      ReceiverResources commons,
      Counters<ClientCounter> counters,
      long nowNs) {
    this.id = id;
    sourceId = first.sourceId();
    instanceId = first.instanceId();
    checksums = new ChecksumPolicy(first);
    this.sender = sender;
    this.session = session;
    this.commons = commons;
    this.counters = counters;
    heardNs = nowNs;
    openedNs = nowNs;
    dataNs = nowNs;
    limitedUntilNs = nowNs;
    toldNs = nowNs - LEDGER_NS;
  }

  /** The latest status that may be believed. */
  public @Nullable Status status() {
    return believed;
  }

  /** Whether its packets of full size have been failing to arrive, while the short ones do. */
  public boolean losesLongPackets() {
    return mtu.isConfirmed(heardNs);
  }

  /** Where its heartbeats come from. */
  public InetSocketAddress sender() {
    return sender;
  }

  /** The object is published, or otherwise accounted for. */
  public void settled(long object) {
    if (!closed) {
      parts().assemblies.settle(object);
    }
  }

  /** The object has arrived, and some of its files can never be published. */
  public void refused(long object) {
    if (!closed) {
      parts().assemblies.refuse(object);
    }
  }

  /** What was staged of the object is useless; it is asked for again, or given up. */
  public void spoiled(long object, Cause cause) {
    if (!closed) {
      parts().assemblies.spoil(object, cause);
      if (cause == Cause.DISK_ERROR) {
        parts().feedback.holdOff(heardNs + SECOND_NS);
      }
    }
  }

  /** Waits again for the objects from {@code from} to before {@code to}. */
  public void wantAgain(long from, long to) {
    parts().assemblies.open.add(from, to);
  }

  /** Stops waiting for objects that the ledger has already given up. */
  public void forget(long from, long to) {
    parts().assemblies.forget(from, to);
  }

  /** Takes up the stream where the ledger left it. {@code next} is how far it is known to reach. */
  void start(StreamPort port, long next, long nowNs) {
    Resume resume = port.resume();
    Assemblies assemblies = new Assemblies(resume, port, new Prospects(), commons, counters);
    GiveUpPolicy patience = new GiveUpPolicy(assemblies, port, commons.settings().nack());
    NackScheduler feedback = new NackScheduler(assemblies, commons, id.epoch() == 0, this::sendNack, nowNs);
    PacketSorter intake =
        new PacketSorter(
            id, assemblies, patience, feedback, port, session, commons.room(), counters);
    parts = new Parts(port, assemblies, patience, feedback, intake);
    patience.next = next;
    if (id.epoch() == 0) {
      stock = new StockSender(resume.next());
    }
    resume
        .partials()
        .forEach(partial -> intake.finishIfComplete(assemblies.resume(partial, nowNs)));
  }

  void onPacket(Packet packet, InetSocketAddress from, long nowNs) throws WireException {
    checksums.check(packet);
    heardNs = nowNs;
    counters.addConfined(ClientCounter.PACKETS, 1);
    counters.addConfined(ClientCounter.BYTES, packet.length());
    meter.onPacket(packet.sequence());
    if (stock != null) {
      sender = from;
      onStockPacket(stock, packet, nowNs);
      return;
    }
    if (packet.kind() != Packet.Kind.HEARTBEAT) {
      mtu.onPacket(packet.isFullSize());
    }
    switch (packet.kind()) {
      case DATA, INFO -> {
        dataNs = nowNs;
        parts().intake.onPacket(packet, packet.object(), packet.isRepair(), nowNs);
      }
      case HEARTBEAT ->
          onHeartbeat(Heartbeat.decode(packet.reader()), packet.grttNs(), from, nowNs);
      case FILE_LIST -> onFileList(packet.content());
      default -> {}
    }
  }

  void onHeartbeat(Heartbeat heartbeat, long roundTripNs, InetSocketAddress from, long nowNs)
      throws WireException {
    long behindUs = marks == null ? 0 : marks.clockUs() - heartbeat.clockUs();
    if (behindUs > 0 && behindUs < 500_000) {
      return; // Overtaken on the way. One from further back means that the server has restarted.
    }
    byte[] bytes = heartbeat.status();
    if (lastStatus != null && Arrays.equals(bytes, lastStatusBytes)) {
      onStatus(lastStatus, bytes);
    } else {
      Status status = Status.decode(bytes);
      if (!status.stream().equals(id)) {
        throw new WireException("a status does not belong to its packet");
      }
      session.authenticate(Statement.STATUS, bytes, () -> onStatus(status, bytes));
    }
    sender = from;
    long lost = meter.onHeartbeat(heartbeat.packets(), nowNs);
    counters.add(ClientCounter.PACKETS_LOST, lost);
    mtu.onHeartbeat(lost, nowNs);
    if (heartbeat.limited().contains(commons.settings().stationId())) {
      limitedUntilNs = nowNs + LIMITED_NS;
    }
    onMarks(heartbeat, roundTripNs, nowNs);
    tellLedger(nowNs);
  }

  /** Without a key to check it by, a position counts once two heartbeats in a row reach it. */
  private void onStatus(Status status, byte[] bytes) {
    Status other = commons.settings().trusting() ? status : lastStatus;
    lastStatus = status;
    lastStatusBytes = bytes;
    if (other == null || closed) {
      return;
    }
    Status agreed =
        new Status(
            id,
            status.next().earlier(other.next()),
            status.passed().earlier(other.passed()),
            status.retained().earlier(other.retained()),
            List.of(),
            status.finished() && other.finished(),
            status.nackAddress(),
            status.catchUpUrl(),
            status.lineage().equals(other.lineage()) ? status.lineage() : Lineage.NONE);
    // A server that has gone back in time ends its old stream earlier than the station saw it go.
    if (believed == null
        || agreed.next().object() >= believed.next().object()
        || agreed.lineage().replaced()) {
      believed = agreed;
      GiveUpPolicy patience = parts().patience;
      patience.next = agreed.next().object();
      patience.passed = agreed.passed().object();
      patience.retained = agreed.retained().object();
    }
  }

  private void onMarks(Heartbeat latest, long roundTripNs, long nowNs) {
    marks = latest;
    marksNs = nowNs;
    if (believed != null || stock != null) {
      parts().patience.review(latest, nowNs < limitedUntilNs, nowNs);
      parts().feedback.onMarks(latest, roundTripNs, nowNs);
    }
  }

  private void onFileList(byte[] bytes) throws WireException {
    FileList page = FileList.decode(bytes);
    if (page.epoch() != id.epoch() || page.channelId() != id.channelId()) {
      throw new WireException("a file list does not belong to its packet");
    }
    Parts my = parts();
    // A page of objects that no status has reached yet will be shown again.
    if (!my.port.isCongested()
        && page.entries().stream().allMatch(entry -> entry.object() < my.patience.next + 4096)
        && page.entries().stream()
            .anyMatch(entry -> my.assemblies.unnamed.contains(entry.object()))) {
      session.authenticate(
          Statement.FILE_LIST,
          bytes,
          () -> {
            if (!closed) {
              my.port.listed(page);
            }
          });
    }
  }

  private void onStockPacket(StockSender follower, Packet packet, long nowNs) throws WireException {
    GiveUpPolicy patience = parts().patience;
    long number = follower.widen(packet);
    boolean moved = true;
    switch (packet.kind()) {
      case PROBE -> follower.onProbe(packet, nowNs);
      case SQUELCH -> patience.retained = Math.min(number, patience.next);
      case FLUSH -> follower.advance(packet, number);
      case DATA, INFO -> {
        dataNs = nowNs;
        fecId = packet.fecId();
        // It does not flag its repairs, but they come after their place in the order.
        long block = packet.kind() == Packet.Kind.DATA ? packet.block() : 0;
        boolean repair = marks != null && block < marks.blocksSent(number);
        parts().intake.onPacket(packet, number, repair, nowNs);
        moved = follower.advance(packet, number);
      }
      default -> moved = false;
    }
    if (moved) {
      Heartbeat implied = follower.marks();
      patience.next = implied.horizon();
      patience.passed = implied.horizon() - 1;
      onMarks(implied, packet.grttNs(), nowNs);
    }
  }

  private void sendNack(List<Request> requests, long nowNs) {
    long echoUs;
    Report report = null;
    List<Request> ordered = requests;
    if (stock != null) {
      echoUs = stock.echoUs(nowNs);
      ordered = new ArrayList<>(requests);
      ordered.sort(Comparator.comparingLong(Request::object));
    } else {
      echoUs = Objects.requireNonNull(marks).clockUs() + (nowNs - marksNs) / 1000;
      Assemblies assemblies = parts().assemblies;
      report =
          new Report(
              commons.settings().stationName(),
              (int) (meter.loss() * 1e6),
              meter.sample(),
              assemblies.completed,
              assemblies.openBefore(parts().patience.passed),
              assemblies.abandoned);
    }
    int station = commons.settings().stationId();
    Nack nack = new Nack(station, sourceId, instanceId, echoUs, id.epoch(), report, ordered);
    InetSocketAddress named = believed == null ? null : believed.nackAddress();
    if (named == null && commons.settings().trusting()) {
      return; // Where a packet claims to come from is not signed, and may be a third party.
    }
    session.sendNack(id, named != null ? named : sender, nack.encode(nacksSent++, fecId));
    counters.increment(requests.isEmpty() ? ClientCounter.REPORTS : ClientCounter.NACKS);
  }

  void tellLedger(long nowNs) {
    long floor = parts().assemblies.open.next(0);
    if (believed != null
        && nowNs - toldNs >= LEDGER_NS
        && (floor != toldFloor || !believed.equals(told))
        && !parts().port.isCongested()) {
      told = believed;
      toldFloor = floor;
      toldNs = nowNs;
      parts().port.advanced(believed, floor);
    }
  }

  void onOverrun(long packets, long nowNs) {
    meter.forgive(packets);
    parts().feedback.holdOff(nowNs + OVERRUN_HOLD_NS);
  }

  /** Returns when it next has something to do. */
  long poll(long nowNs) {
    NackScheduler feedback = parts().feedback;
    if (feedback.dueAt() <= nowNs) {
      feedback.poll(nowNs);
    }
    return feedback.dueAt();
  }

  /** The sender is gone for good. */
  void end() {
    parts().assemblies.giveUp(0, parts().patience.next, Cause.STREAM_ENDED);
    close(false);
    parts().port.ended();
  }

  void close(boolean keep) {
    if (believed != null && believed.finished()) {
      parts().feedback.report(heardNs); // A one-off sender waits to hear how it went.
    }
    closed = true;
    parts().intake.close();
    parts().assemblies.releaseAll(keep);
  }

  StreamView view(long nowNs) {
    long staged = 0;
    long received = 0;
    for (Assembly assembly : parts().assemblies.all()) {
      staged += assembly.layout.size();
      received +=
          Math.min(assembly.layout.size(), assembly.symbols * assembly.layout.segmentSize());
    }
    long wallMs = marks == null ? 0 : marks.wallMs();
    return new StreamView(
        id,
        believed,
        nowNs - heardNs,
        nowNs - dataNs,
        dataNs != openedNs,
        meter.loss(),
        parts().assemblies.openBefore(parts().patience.next),
        staged,
        received,
        nowNs < limitedUntilNs,
        wallMs == 0 ? 0 : wallMs + (nowNs - marksNs) / 1_000_000);
  }

  private Parts parts() {
    return Objects.requireNonNull(parts, "the stream has not been started");
  }

  /** An object that is still arriving, or being repaired, is worth more than a new one. */
  private final class Prospects implements Assemblies.Prospects {
    @Override
    public boolean isExpendable(Assembly assembly, long nowNs) {
      long idleNs = nowNs - assembly.progressNs;
      if (assembly.number < parts().patience.next && parts().feedback.isAnswered(nowNs)) {
        return idleNs > 10 * SECOND_NS;
      }
      return idleNs > 2 * SECOND_NS
          || (!assembly.described && nowNs - assembly.begunNs > SECOND_NS)
          || (marks != null && marks.blocksSent(assembly.number) == Integer.MAX_VALUE);
    }

    @Override
    public boolean isPassed(long object) {
      return object < parts().patience.passed;
    }
  }
}
