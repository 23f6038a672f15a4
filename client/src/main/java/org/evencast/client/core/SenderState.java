package org.evencast.client.core;

import static java.util.Objects.requireNonNull;

import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import org.evencast.wire.Heartbeat;
import org.evencast.wire.Packet;
import org.evencast.wire.Status;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/**
 * What a station knows of one stream's sender. Positions come from statuses that may be believed,
 * and only they can make the station give an object up. Heartbeats are not signed, so they only
 * tell it what to ask for.
 */
final class SenderState {
  /** Heartbeats name limited stations in turn, so one mention holds for a while. */
  private static final long LIMITED_NS = 5_000_000_000L;

  /** A heartbeat from further back than this was not overtaken: the server has restarted. */
  private static final long OVERTAKEN_US = 500_000;

  final StreamId id;
  final int sourceId;
  final long channelId;
  final int instanceId;

  private final ReceiverSettings settings;
  private InetSocketAddress address;
  private @Nullable Heartbeat heartbeat;
  private long heartbeatNs;
  private long limitedUntilNs;
  private byte[] lastStatusBytes = Block.NONE;
  private @Nullable Status lastStatus;
  private @Nullable Status believed;
  private InetSocketAddress believedFrom;
  private long next;
  private long passed;
  private long retained;

  /** {@code next} is how far the first packet says that the stream reaches. */
  SenderState(
      StreamId id,
      Packet first,
      InetSocketAddress address,
      long next,
      ReceiverSettings settings,
      long nowNs) {
    this.id = id;
    this.address = address;
    believedFrom = address;
    this.next = next;
    this.settings = settings;
    sourceId = first.sourceId();
    channelId = id.channelId();
    instanceId = first.instanceId();
    limitedUntilNs = nowNs;
  }

  /** Whether it is a stock NORM sender, which sends no heartbeats and no status. */
  boolean isStock() {
    return id.epoch() == 0;
  }

  InetSocketAddress address() {
    return address;
  }

  /** Every object before this one has a number. */
  long next() {
    return next;
  }

  /** No object before this one will be sent again unless it is asked for. */
  long passed() {
    return passed;
  }

  /** No object before this one can be repaired or fetched. */
  long retained() {
    return retained;
  }

  /** The latest status that may be believed. */
  @Nullable Status status() {
    return believed;
  }

  InetSocketAddress statusSource() {
    return believedFrom;
  }

  /** The latest heartbeat, or what one would have said if a stock sender had them. */
  @Nullable Heartbeat heartbeat() {
    return heartbeat;
  }

  long heartbeatAgeNs(long nowNs) {
    return nowNs - heartbeatNs;
  }

  /** How many leading blocks of an object are known to be sent; the highest int for all. */
  int blocksSent(long object) {
    return heartbeat == null ? 0 : heartbeat.blocksSent(object);
  }

  /** Whether the server holds this station to its repair budget. */
  boolean limitsStation(long nowNs) {
    return nowNs < limitedUntilNs;
  }

  /** The server's monotonic clock now, which NACKs echo so that it can measure the round trip. */
  long clockUs(long nowNs) {
    return requireNonNull(heartbeat).clockUs() + heartbeatAgeNs(nowNs) / 1000;
  }

  /** The server's time of day now; 0 if it is unknown. */
  long wallMs(long nowNs) {
    long sentMs = heartbeat == null ? 0 : heartbeat.wallMs();
    return sentMs == 0 ? 0 : sentMs + heartbeatAgeNs(nowNs) / 1_000_000;
  }

  /** Whether a later heartbeat has arrived before this one. */
  boolean isOvertaken(Heartbeat other) {
    long behindUs = heartbeat == null ? 0 : heartbeat.clockUs() - other.clockUs();
    return behindUs > 0 && behindUs < OVERTAKEN_US;
  }

  /** The last authentic status, if these are its bytes: they need not be verified again. */
  @Nullable Status repeatedStatus(byte[] bytes) {
    return Arrays.equals(bytes, lastStatusBytes) ? lastStatus : null;
  }

  void heardFrom(InetSocketAddress from) {
    address = from;
  }

  void onHeartbeat(Heartbeat latest, long nowNs) {
    heartbeat = latest;
    heartbeatNs = nowNs;
    if (latest.limited().contains(settings.stationId())) {
      limitedUntilNs = nowNs + LIMITED_NS;
    }
  }

  /**
   * Without a key to check it by, a position counts once two statuses in a row reach it, and a
   * lineage once two agree on it.
   */
  void onStatus(Status status, byte[] bytes, InetSocketAddress from) {
    Status other = settings.trusting() ? status : lastStatus;
    lastStatus = status;
    lastStatusBytes = bytes;
    if (other == null || !other.lineage().equals(status.lineage())) {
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
            status.lineage(),
            status.paused(),
            Math.min(status.unnumberedUs(), other.unnumberedUs()));
    // A server that has gone back in time ends its old stream earlier than the station saw it go.
    if (believed == null
        || agreed.next().object() >= believed.next().object()
        || agreed.lineage().replaced()) {
      believed = agreed;
      believedFrom = from;
      next = agreed.next().object();
      passed = agreed.passed().object();
      retained = agreed.retained().object();
    }
  }

  /** A stock sender says that it cannot repair what lies before this object. */
  void onSquelch(long object) {
    retained = Math.min(object, next);
  }

  /** A stock sender sends in order, so it has passed all but the object that it is sending. */
  void onStockProgress(Heartbeat implied, long nowNs) {
    onHeartbeat(implied, nowNs);
    next = implied.horizon();
    passed = next - 1;
  }
}
