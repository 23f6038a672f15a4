package org.evencast.client.core;

import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.Objects;
import org.evencast.common.metrics.Counters;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Heartbeat;
import org.evencast.wire.Packet;
import org.evencast.wire.Statement;
import org.evencast.wire.Status;
import org.evencast.wire.WireException;
import org.jspecify.annotations.Nullable;

/**
 * One sender's stream as a station follows it: hands each packet to the part that it concerns. The
 * driver tells it how each object ended.
 *
 * <pre>
 * DATA, INFO -> {@link PacketSorter} -> {@link Assemblies} -> the driver's {@link ObjectSink}s
 * heartbeat  -> {@link SenderState} -> {@link GiveUpPolicy}, {@link NackScheduler} -> {@link NackSender}
 * </pre>
 */
public final class Stream {
  private static final long SECOND_NS = 1_000_000_000;

  /** Shorter than the time between two readings of the drops, so that asking never stops. */
  private static final long OVERRUN_HOLD_NS = SECOND_NS / 10;

  private static final long TELL_LEDGER_NS = SECOND_NS / 2;

  /** Longer than the time between two heartbeats, so the sender or the link was down. */
  private static final long BREAK_NS = 5 * SECOND_NS;

  /** The parts that exist once the driver has accepted the stream. */
  private record Started(
      StreamPort port,
      Assemblies assemblies,
      GiveUpPolicy giveUps,
      NackScheduler nacks,
      PacketSorter sorter,
      @Nullable StockSender stock) {}

  private record Progress(Status status, long floor) {}

  final SenderState sender;
  final long openedNs;
  long heardNs;

  /** When it was first heard after the latest break. */
  private long resumedNs;

  private final SessionPort session;
  private final ReceiverResources resources;
  private final Counters<ClientCounter> counters;
  private final ChecksumPolicy checksums;
  private final LossMeter meter = new LossMeter();
  private final TimelineReader timeline = new TimelineReader();
  private final PathMeter path;
  private final MtuDetector mtu;
  private @Nullable Started started;
  private long heartbeatNs;
  private long dataNs;

  /** When it last brought a packet that may add rows to the ledger. */
  private long newsNs;

  private @Nullable Progress told;
  private long toldNs;

  Stream(
      SenderState sender,
      Packet first,
      SessionPort session,
      ReceiverResources resources,
      Counters<ClientCounter> counters,
      MtuDetector mtu,
      long nowNs) {
    this.sender = sender;
    this.mtu = mtu;
    this.session = session;
    this.resources = resources;
    this.counters = counters;
    path = new PathMeter(resources.memory());
    checksums = new ChecksumPolicy(first);
    heardNs = nowNs;
    resumedNs = nowNs;
    openedNs = nowNs;
    dataNs = nowNs;
    newsNs = nowNs;
    toldNs = nowNs - TELL_LEDGER_NS;
  }

  /** The latest status that may be believed. */
  public @Nullable Status status() {
    return sender.status();
  }

  /**
   * Whether its group's packets of full size have been failing to arrive, while the short ones do.
   */
  public boolean losesLongPackets() {
    return mtu.isConfirmed(heardNs);
  }

  /** Whether it has been heard for so long that its server's other streams would have been too. */
  boolean isEstablished() {
    return heardNs - resumedNs > Session.REPLACED_NS;
  }

  /** Where {@link #status} came from. Another node of a cluster may have begun to send since. */
  public InetSocketAddress statusSource() {
    return sender.statusSource();
  }

  /** The object is published, or otherwise accounted for. */
  public void settled(long object) {
    started().assemblies.settle(object);
  }

  /** The object has arrived, and some of its files can never be published. */
  public void refused(long object) {
    started().assemblies.refuse(object);
  }

  /** What was staged of the object is useless; it is asked for again, or given up. */
  public void spoiled(long object, Cause cause) {
    started().assemblies.spoil(object, cause);
    if (cause == Cause.DISK_ERROR) {
      started().nacks.holdOff(heardNs + SECOND_NS);
    }
  }

  /** Waits again for the objects from {@code from} to before {@code to}. */
  public void wantAgain(long from, long to) {
    started().assemblies.reopen(from, to);
  }

  /** Stops waiting for objects that the ledger has already given up. */
  public void forget(long from, long to) {
    started().assemblies.forget(from, to);
  }

  /** Takes up the stream where the ledger left it. */
  void start(StreamPort port, long nowNs) {
    Resume resume = port.resume();
    ReceiverSettings settings = resources.settings();
    StockSender stock = sender.isStock() ? new StockSender(resume.next()) : null;
    Assemblies assemblies =
        new Assemblies(
            resume, port, sender, atNs -> started().nacks.isAnswered(atNs), resources, counters);
    NackSender out =
        new NackSender(sender, stock, assemblies, meter, path, resources, session, counters);
    NackScheduler nacks = new NackScheduler(sender, assemblies, resources, out, nowNs);
    started =
        new Started(
            port,
            assemblies,
            new GiveUpPolicy(sender, assemblies, port, settings.nack()),
            nacks,
            new PacketSorter(
                sender, assemblies, nacks, port, session, resources.staging(), counters),
            stock);
    resume.partials().forEach(partial -> assemblies.resume(partial, nowNs).finishIfComplete());
  }

  void onPacket(Packet packet, InetSocketAddress from, long nowNs) throws WireException {
    checksums.check(packet);
    if (nowNs - heardNs > BREAK_NS) {
      resumedNs = nowNs;
    }
    heardNs = nowNs;
    counters.addConfined(ClientCounter.PACKETS, 1);
    counters.addConfined(ClientCounter.BYTES, packet.length());
    meter.onPacket(packet.sequence());
    path.onPacket();
    StockSender stock = started().stock;
    if (stock != null) {
      sender.heardFrom(from);
      onStockPacket(stock, packet, nowNs);
      return;
    }
    if (packet.kind() != Packet.Kind.HEARTBEAT) {
      mtu.onPacket(packet.isFullSize());
      newsNs = nowNs;
    }
    switch (packet.kind()) {
      case DATA, INFO -> {
        dataNs = nowNs;
        started().sorter.onPacket(packet, packet.object(), packet.isRepair(), nowNs);
      }
      case HEARTBEAT ->
          onHeartbeat(Heartbeat.decode(packet.reader()), packet.grttNs(), from, nowNs);
      case FILE_LIST -> started().sorter.onFileList(packet.content());
      default -> {}
    }
  }

  void onHeartbeat(Heartbeat heartbeat, long roundTripNs, InetSocketAddress from, long nowNs)
      throws WireException {
    if (sender.isOvertaken(heartbeat)) {
      return;
    }
    Status carried = onStatus(heartbeat.status(), from);
    sender.heardFrom(from);
    sender.onHeartbeat(heartbeat, nowNs);
    path.onHeartbeat(heartbeat, nowNs);
    long lost = meter.onHeartbeat(heartbeat.packets(), nowNs);
    counters.add(ClientCounter.PACKETS_LOST, lost);
    // While it lacks no object, what it has lost were heartbeats, or repairs for others.
    boolean lacks = started().assemblies.openBefore(heartbeat.horizon()) > 0;
    mtu.onHeartbeat(lacks ? lost : 0, nowNs - heartbeatNs, nowNs);
    heartbeatNs = nowNs;
    Status believed = sender.status();
    if (believed != null) {
      timeline.onHeartbeat(heartbeat, carried, believed.next().file());
      if (!isReplaced()) {
        resources.receipts().onHeartbeat(sender.id, sender.channelId, heartbeat, nowNs);
      }

      tellTimes();
      reviewLosses(heartbeat, roundTripNs, nowNs);
    }
    tellLedger(nowNs);
  }

  void tellLedger(long nowNs) {
    Status status = sender.status();
    if (status == null || nowNs - toldNs < TELL_LEDGER_NS) {
      return;
    }
    Progress progress = new Progress(status, started().assemblies.open.next(0));
    // A late packet may tell of files beyond the end of a replaced stream, which will never come.
    boolean endAgain = status.lineage().replaced() && toldNs - newsNs < BREAK_NS;
    // The floor may stay for long: with in-order, at a file that waits for one that was given up.
    Ranges givenUp = started().assemblies.givenUpPastFloor();
    if ((endAgain || !givenUp.isEmpty() || !progress.equals(told))
        && !started().port.isCongested()) {
      told = progress;
      toldNs = nowNs;
      started().port.advanced(status, progress.floor);
      if (!givenUp.isEmpty()) {
        started().port.stillGivenUp(givenUp);
      }
    }
  }

  void onOverrun(long packets, long nowNs) {
    meter.forgive(packets);
    started().nacks.holdOff(nowNs + OVERRUN_HOLD_NS);
  }

  /** Returns when it next has something to do. */
  long poll(long nowNs) {
    return started().nacks.poll(nowNs);
  }

  /** Whether a later stream has taken over from it. */
  boolean isReplaced() {
    Status status = sender.status();
    return status != null && status.lineage().replaced();
  }

  /** Whether it waits for any object, by multicast or by catch-up. */
  boolean lacksObjects() {
    return started().assemblies.openBefore(sender.next()) > 0 || started().port.isCatchingUp();
  }

  /** The stream is off the air for now. What it has staged is kept. */
  void suspend() {
    close(true);
    started().port.suspended();
  }

  /** The sender is gone for good. */
  void end() {
    started().assemblies.giveUp(0, sender.next(), Cause.STREAM_ENDED);
    close(false);
    started().port.ended();
  }

  void close(boolean keep) {
    Status status = sender.status();
    if (status != null && status.finished()) {
      started().nacks.report(heardNs); // A one-off sender waits to hear how it went.
    }
    started().assemblies.close(keep);
  }

  StreamView view(long nowNs) {
    Assemblies assemblies = started().assemblies;
    Collection<Assembly> begun = assemblies.all();
    return new StreamView(
        sender.id,
        sender.status(),
        nowNs - heardNs,
        nowNs - dataNs,
        dataNs != openedNs,
        meter.loss(),
        assemblies.openBefore(sender.next()),
        begun.stream().mapToLong(assembly -> assembly.layout.size()).sum(),
        begun.stream().mapToLong(Assembly::receivedBytes).sum(),
        sender.limitsStation(nowNs),
        sender.wallMs(nowNs));
  }

  private void tellTimes() {
    SendTimeline news = started().port.isCongested() ? SendTimeline.EMPTY : timeline.takeIfDue();
    if (!news.isEmpty()) {
      started().port.timed(news);
    }
  }

  /** Returns the status, which may not have been found authentic yet. */
  private Status onStatus(byte[] bytes, InetSocketAddress from) throws WireException {
    Status repeated = sender.repeatedStatus(bytes);
    if (repeated != null) {
      sender.onStatus(repeated, bytes, from);
      return repeated;
    }
    Status status = Status.decode(bytes);
    if (!status.stream().equals(sender.id)) {
      throw new WireException("a status does not belong to its packet");
    }
    session.authenticate(Statement.STATUS, bytes, () -> sender.onStatus(status, bytes, from));
    return status;
  }

  private void onStockPacket(StockSender stock, Packet packet, long nowNs) throws WireException {
    long number = stock.widen(packet);
    boolean isNews = true;
    switch (packet.kind()) {
      case PROBE -> stock.onProbe(packet, nowNs);
      case SQUELCH -> sender.onSquelch(number);
      case FLUSH -> stock.advance(packet, number);
      case DATA, INFO -> {
        dataNs = nowNs;
        stock.useFecId(packet.fecId());
        // It does not flag its repairs, but they come after their place in the order.
        long block = packet.kind() == Packet.Kind.DATA ? packet.block() : 0;
        started().sorter.onPacket(packet, number, block < sender.blocksSent(number), nowNs);
        isNews = stock.advance(packet, number);
      }
      default -> isNews = false;
    }
    if (isNews) {
      Heartbeat implied = stock.impliedHeartbeat();
      sender.onStockProgress(implied, nowNs);
      reviewLosses(implied, packet.grttNs(), nowNs);
    }
  }

  /** Giving up comes first, so that nothing is asked for that is no longer awaited. */
  private void reviewLosses(Heartbeat latest, long roundTripNs, long nowNs) {
    started().giveUps.review(latest, nowNs);
    started().nacks.onHeartbeat(latest, roundTripNs, nowNs);
  }

  private Started started() {
    return Objects.requireNonNull(started, "the stream has not been started");
  }
}
