package org.evencast.server.core;

import java.net.InetSocketAddress;
import java.util.List;
import org.evencast.common.metrics.Counters;
import org.evencast.common.util.TokenBucket;
import org.evencast.server.adapt.Poll;
import org.evencast.wire.Checksum;
import org.evencast.wire.FileList;
import org.evencast.wire.Lineage;
import org.evencast.wire.Nack;
import org.evencast.wire.Norm;
import org.evencast.wire.Packet;
import org.evencast.wire.Position;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/**
 * One stream of a channel: objects and NACKs go in, and the {@link Transmitter} draws packets out.
 */
public final class ChannelSender {
  /** The depth of the channel's own buckets: a few of the link's batches. */
  private static final double BUCKET_SECONDS = 0.002;

  private static final int MIN_BUCKET_BYTES = 4096;

  final ChannelPort port;
  ChannelSettings settings;

  /** The bytes that this channel has had, for sharing evenly with its equals. */
  long turnBytes;

  /** The largest packet that it has had to send. */
  int packetBytes;

  private final StreamId id;

  /**
   * The sender of the channel's current stream. Its earlier streams share that one's rates, and are
   * held back when it is.
   */
  private final ChannelSender current;

  private final LinkBudget budget;
  private final Counters<ServerCounter> counters;
  private final ParityPolicy policy = new ParityPolicy();
  private final PacketEmitter emitter;
  private final RepairableObjects objects;
  private final PassSender passes;
  private final Repairs repairs;
  private final Stations stations;
  private final StatusKeeper status;
  private final HeartbeatSender heartbeats;
  private final FileLists lists;
  private final KeyCarousel keys;
  private final TokenBucket guaranteed;
  private final TokenBucket cap;
  private final long settledNs;
  private long activeNs;
  private boolean held;

  ChannelSender(
      StreamId id,
      ChannelSettings settings,
      Position next,
      ChannelPort port,
      Counters<ServerCounter> counters,
      LinkBudget budget,
      @Nullable ChannelSender successor,
      long nowNs) {
    this.id = id;
    current = successor == null ? this : successor;
    this.settings = settings;
    this.port = port;
    this.counters = counters;
    this.budget = budget;
    emitter = new PacketEmitter(id, budget.packet, port, counters);
    objects = new RepairableObjects(port, budget);
    repairs = new Repairs(port, budget, emitter, policy);
    stations = new Stations(budget, policy, nowNs);
    status = new StatusKeeper(id, next, port, budget.wake);
    lists = new FileLists(id, port, counters, nowNs);
    keys = new KeyCarousel(emitter, budget);
    passes = new PassSender(port, budget, emitter, policy, this::endPass);
    heartbeats = new HeartbeatSender(emitter, passes, repairs, stations, status, budget, nowNs);
    guaranteed = successor == null ? new TokenBucket(0, 0, nowNs) : successor.guaranteed;
    cap = successor == null ? new TokenBucket(0, 0, nowNs) : successor.cap;
    settledNs = nowNs + settings.settleNs();
    activeNs = settledNs;
    configure(settings, nowNs);
  }

  public void configure(ChannelSettings wanted, long nowNs) {
    settings = wanted;
    emitter.overheadBytes = wanted.overheadBytes();
    emitter.writer.useChecksums(wanted.checksums());
    policy.configure(wanted.protection());
    double least = wanted.minBitsPerSecond() / 8.0;
    guaranteed.resize(least, Math.max(MIN_BUCKET_BYTES, least * 10 * BUCKET_SECONDS), nowNs);
    followLink(nowNs);
    budget.wake.run();
  }

  /**
   * The room in a lane, in bytes. While it is above 0, one more object of any size may be admitted.
   */
  public long room(Lane lane) {
    return passes.room(lane);
  }

  /** Queues a pass. First passes must come in the order of their numbers. */
  public void admit(Pass pass, long nowNs) {
    Outgoing object = pass.object();
    RepairableObject known;
    if (pass.lane() == Lane.REPEAT) {
      RepairableObject found = objects.find(object.number());
      known = found != null ? found : new RepairableObject(object, object.layout().blocks());
    } else {
      known = objects.beginFirstPass(pass);
      long files = Math.max(1, pass.files().size());
      status.next =
          status.next.later(new Position(object.number() + 1, pass.position().file() + files));
    }
    int segment = Math.max(object.layout().segmentSize(), Norm.MAX_CONTROL);
    int header = Norm.DATA_HEADER + (settings.checksums() ? Checksum.BYTES : 0);
    packetBytes = Math.max(packetBytes, header + segment + settings.overheadBytes());
    passes.add(new PassState(pass, known, nowNs));
    heartbeats.quicken();
    budget.wake.run();
  }

  /** Sets the floors that the channel's status declares. */
  public void floors(Position passed, Position retained) {
    if (!passed.equals(status.passed)) {
      heartbeats.quicken();
      budget.wake.run();
    }
    status.passed = passed;
    status.retained = retained;
  }

  /** Sets whether the status says that the channel's queue is paused. */
  public void declarePaused(boolean paused) {
    if (paused != status.paused) {
      status.paused = paused;
      heartbeats.quicken();
      budget.wake.run();
    }
  }

  /** Sets the queue time of the oldest object that has yet to be admitted. */
  public void declareUnnumbered(long queuedUs) {
    status.unnumberedUs = queuedUs;
  }

  /** Sets what the status says of the channel's other streams. */
  public void declare(Lineage lineage) {
    status.lineage = lineage;
  }

  /** From now on its heartbeats are of the kind that release 1 skips. */
  public void hideFromReleaseOne() {
    heartbeats.hideFromReleaseOne();
  }

  /** Names these files in the file lists once more. */
  public void list(List<FileList.Entry> files, long nowNs) {
    lists.add(files, nowNs);
    budget.wake.run();
  }

  /** Asks the stations to report as often as their number allows. */
  public void hurryReports() {
    stations.hurryReports();
    heartbeats.quicken();
    budget.wake.run();
  }

  /** Has its heartbeats ask for receipts from now on, and soon for those that the gate lacks. */
  public void askForReceipts(ReceiptGate gate) {
    heartbeats.askForReceipts(gate);
    if (gate.wantsMore()) {
      heartbeats.quicken();
      budget.wake.run();
    }
  }

  /** Stops serving a station, and waiting for it. */
  public void dismiss(StationView station) {
    stations.dismiss(station);
  }

  /** Declares that no more objects will come. */
  public void finish() {
    status.finished = true;
    heartbeats.quicken();
    budget.wake.run();
  }

  /** Repeats these key pages from now on. */
  public void repeatKeys(List<byte[]> pages, long nowNs) {
    keys.repeat(pages, nowNs);
    budget.wake.run();
  }

  /** How often each of those pages has been sent. */
  public long keyRounds() {
    return keys.rounds();
  }

  /** Holds back files and repairs, as while no station can have the channel's first key. */
  public void hold(boolean hold) {
    held = hold;
    heartbeats.quicken();
    budget.wake.run();
  }

  /** The clock that heartbeats carry and NACKs echo. */
  public long clockUs(long nowNs) {
    return budget.clockUs(nowNs);
  }

  /** Answers {@link ChannelPort#recall}. */
  public void recalled(List<Outgoing> found) {
    objects.recalled(found);
  }

  public void onNack(Nack nack, InetSocketAddress from, long nowNs) {
    if (nack.epoch() != 0 ? nack.epoch() != id.epoch() : !settings.stock()) {
      counters.increment(ServerCounter.BAD_PACKETS);
      return;
    }
    boolean asks = !nack.requests().isEmpty();
    counters.increment(asks ? ServerCounter.NACKS : ServerCounter.REPORTS);
    HeardStation station = stations.hear(nack, from, nowNs);
    if (station != null) {
      station.nacks++;
    }
    if (asks && (station == null || !station.admitNack(nowNs) || !answer(nack, station, nowNs))) {
      counters.increment(ServerCounter.NACKS_REFUSED);
    }
  }

  public List<StationView> stations(long nowNs) {
    return stations.views(nowNs);
  }

  /** How long a station may be silent and still count as active. */
  public long patienceNs() {
    return stations.patienceNs();
  }

  /** The time since the last data packet or request for repair; 0 while work waits. */
  public long quietNs(long nowNs) {
    return passes.isIdle() && repairs.isIdle() ? Math.max(0, nowNs - activeNs) : 0;
  }

  /** The source bytes that have been sent unasked. */
  public long bytesPassed() {
    return passes.bytesPassed();
  }

  private boolean answer(Nack nack, HeardStation station, long nowNs) {
    long clockUs = budget.clockUs(nowNs);
    long seenUs =
        nack.echoUs() == 0 || nack.echoUs() > clockUs
            ? clockUs - stations.roundTripNs() / 1000
            : nack.echoUs();
    NackReader reader =
        new NackReader(
            objects,
            repairs,
            station,
            status.retained.object(),
            status.next.object(),
            seenUs,
            nowNs);
    boolean whole = reader.read(nack);
    if (reader.askedTooOld && settings.stock()) {
      heartbeats.squelch(nowNs);
    }
    activeNs = nowNs;
    if (budget.link.adapts()) {
      heartbeats.quicken(); // Repairs load the path too, and its readings need heartbeats.
    }
    budget.wake.run();
    return whole;
  }

  private void endPass(PassState state, long nowNs) {
    if (state.pass.lane() != Lane.REPEAT) {
      objects.endFirstPass(state.known);
      lists.add(state.pass.files(), nowNs);
      heartbeats.passed(state.pass.object());
    }
    port.passed(state.pass, !state.broken);
  }

  /** Sizes what depends on the link's rate. */
  void followLink(long nowNs) {
    double own = settings.maxBitsPerSecond() / 8.0;
    passes.setRate(Math.min(own, budget.bytesPerSecond));
    stations.setRate(Math.min(own, budget.bytesPerSecond));
    // Without a cap of its own, only the pacer may hold the channel back.
    double ceiling = Math.min(own, 2 * budget.bytesPerSecond);
    cap.resize(ceiling, Math.max(MIN_BUCKET_BYTES, ceiling * BUCKET_SECONDS), nowNs);
  }

  /** Adds its stations to a poll. Returns how many it has. */
  int vote(Poll poll) {
    return stations.vote(poll);
  }

  /** An earlier stream shares the guarantee of the current one. */
  double guaranteedBytesPerSecond() {
    return id.equals(current.id) ? settings.minBitsPerSecond() / 8.0 : 0;
  }

  /** When a heartbeat, command or file list may next be sent. */
  long controlDueAt(long nowNs) {
    long beatNs = Math.max(heartbeats.dueAt(), budget.control.readyAt(0, nowNs));
    long listNs = Math.max(lists.dueAt(), budget.lists.readyAt(0, nowNs));
    return Math.min(keys.dueAt(), Math.min(beatNs, listNs));
  }

  int sendControl(long nowNs) {
    int bytes;
    if (heartbeats.dueAt() <= nowNs && budget.control.available(nowNs) >= 0) {
      bytes = heartbeats.send(settings, nowNs);
      budget.control.take(bytes);
      if (nowNs < settledNs) {
        heartbeats.quicken();
      }
    } else if (keys.dueAt() <= nowNs) {
      bytes = keys.send(settings.maxBitsPerSecond(), nowNs);
    } else {
      byte[] page = lists.poll(nowNs);
      bytes = page == null ? 0 : emitter.message(Packet.Kind.FILE_LIST, page);
      budget.lists.take(bytes);
    }
    cap.take(bytes);
    return bytes;
  }

  /** When data or a repair may next be sent; with {@code spare}, a limited station's too. */
  long dueAt(boolean spare, long nowNs) {
    if (current.held || (passes.isIdle() && repairs.isIdle())) {
      return Transmitter.NEVER;
    }
    long dueNs = nowNs < settledNs ? settledNs : passes.dueAt(nowNs);
    if (dueNs > nowNs && (repairs.isUrgent(nowNs) || (spare && repairs.isSpareReady()))) {
      dueNs = Math.min(dueNs, budget.repair.readyAt(0, nowNs));
    }
    // A capped channel waits for a part of its bucket, so that it too sends in batches.
    return cap.available(nowNs) >= 0 ? dueNs : Math.max(dueNs, cap.readyAt(cap.depth() / 8, nowNs));
  }

  boolean isBelowGuarantee(long nowNs) {
    return settings.minBitsPerSecond() > 0 && guaranteed.available(nowNs) >= 0;
  }

  /** Sends one packet that is due, a repair first; returns its bytes on the link. */
  int send(boolean spare, long nowNs) {
    int bytes;
    if (budget.repair.available(nowNs) >= 0
        && (repairs.isUrgent(nowNs) || (spare && repairs.isSpareReady()))) {
      bytes = repairs.send(nowNs);
      budget.repair.take(bytes);
    } else {
      bytes = passes.send(nowNs);
    }
    cap.take(bytes);
    if (isBelowGuarantee(nowNs)) {
      guaranteed.take(bytes);
    } else {
      turnBytes += bytes;
    }
    activeNs = nowNs;
    return bytes;
  }

  void close() {
    passes.close();
    repairs.close();
    keys.repeat(List.of(), 0);
  }
}
