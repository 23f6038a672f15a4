package org.evencast.client.access;

import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.evencast.common.keys.KeyPage;
import org.evencast.common.keys.OwnKey;
import org.evencast.common.keys.PacketOpener;
import org.evencast.common.keys.Seal;
import org.evencast.common.keys.SharedKey;
import org.evencast.common.net.DatagramHandler;
import org.evencast.wire.Norm;
import org.evencast.wire.Packet;
import org.evencast.wire.Statement;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireException;

/**
 * Guards one joined group: opens sealed datagrams before they are parsed, learns keys from the key
 * pages, and has statements verified. Confined to the packet loop.
 */
public final class PacketGate implements DatagramHandler {
  /** Refusals are reported once they have lasted this long, and until as long after the last. */
  private static final long TROUBLE_NS = 3_000_000_000L;

  /** How long after joining datagrams are kept for a key that has not come yet. */
  private static final long KEY_WAIT_NS = 15_000_000_000L;

  /** Several heartbeats of the thinnest channel. */
  private static final long LOCKED_NS = 10_000_000_000L;

  private static final int MAX_RINGS = 32;

  private final Map<Long, KeyRing> byChannel = new HashMap<>();
  private final List<KeyRing> rings = new ArrayList<>();
  private final Packet packet = new Packet();
  private final StationKeys keys;
  private final DatagramHandler next;
  private final Runnable onBad;
  private final StatementVerifier statements;
  private final HeldDatagrams awaitingKey;
  private final HeldDatagrams awaitingStatus;
  private final long joinedNs;
  private byte[] plain = new byte[0];
  private InetSocketAddress sender = new InetSocketAddress(0);

  // When a datagram last passed, and when one last came that no key could open.
  private long passedNs;
  private long lockedNs;

  private boolean hasStream;
  private boolean closed;

  /**
   * Makes a gate.
   *
   * @param next takes the datagrams that pass, in the clear
   * @param onBad counts one that is forged, replayed or not for this station
   */
  public PacketGate(StationKeys keys, Executor loop, DatagramHandler next, Runnable onBad) {
    this.keys = keys;
    this.next = next;
    this.onBad = onBad;
    joinedNs = keys.clock.nanos();
    passedNs = joinedNs;
    lockedNs = joinedNs;
    statements = new StatementVerifier(keys, loop, onBad, this::releaseIfDecided);
    awaitingKey = new HeldDatagrams(keys.holdBudget);
    awaitingStatus = new HeldDatagrams(keys.holdBudget);
  }

  @Override
  public void onDatagram(byte[] data, int offset, int length, InetSocketAddress from, long nowNs) {
    int seal = Norm.findSeal(data, offset, length);
    if (seal >= 0) {
      onSealed(data, offset, length, from, nowNs);
      return;
    }
    for (int i = 0; i < rings.size(); i++) {
      if (!rings.get(i).admitsPlain(Packet.peekSourceId(data, offset, length), nowNs)) {
        onBad.run();
        return;
      }
    }
    pass(data, offset, length, from, nowNs);
  }

  /** Runs {@code then}, now or later, if a statement of the present datagram may be believed. */
  public void authenticate(Statement kind, byte[] statement, Runnable then) {
    if (keys.isTrusting()) {
      statements.check(kind, statement, sender, () -> unlessClosed(then));
    } else {
      then.run();
    }
  }

  /** The core follows a stream now, so its packets need not wait for a status to be checked. */
  public void streamOpened() {
    hasStream = true;
  }

  /** The NACK as it is to be sent. */
  public byte[] sealNack(StreamId stream, byte[] nack) {
    KeyRing ring = rings.isEmpty() ? null : byChannel.get(stream.channelId());
    return ring == null ? nack : ring.sealNack(nack);
  }

  /** About once a second. Returns why nothing is believed, if that is so. */
  public Optional<String> tick(long nowNs) {
    if (nowNs - joinedNs > KEY_WAIT_NS) {
      awaitingKey.release((data, offset, length, from, atNs) -> onBad.run(), nowNs);
    }
    if (statements.isRefusingAll(nowNs, TROUBLE_NS)) {
      return Optional.of(
          "what arrives is not signed by a trusted key; check trust here, and key at the server");
    }
    return Optional.empty();
  }

  /** Says what to do, if all that arrives is sealed with a key that this station lacks. */
  public Optional<String> missingKey(long nowNs) {
    if (lockedNs - passedNs <= TROUBLE_NS || nowNs - lockedNs > LOCKED_NS) {
      return Optional.empty();
    }
    return Optional.of(
        keys.ownKey == null
            ? "it is restricted, and this station has no key; make one with evencast keygen --station"
            : "it is restricted, and its key has not been sent to this station; ask the server's operator to add the station's .pub file");
  }

  public void close() {
    closed = true;
    List.of(awaitingKey, awaitingStatus)
        .forEach(held -> held.release((data, offset, length, from, nowNs) -> {}, 0));
    byChannel.keySet().forEach(channelId -> keys.useChannelKey(channelId, null));
  }

  private void onSealed(byte[] data, int offset, int length, InetSocketAddress from, long nowNs) {
    int seal = Norm.findSeal(data, offset, length);
    KeyRing ring = null;
    SharedKey key = null;
    for (int i = 0; i < rings.size() && key == null; i++) {
      ring = rings.get(i);
      key = ring.find(Seal.keyId(data, seal), nowNs);
    }
    if (plain.length < PacketOpener.room(length)) {
      plain = new byte[PacketOpener.room(length)];
    }
    if (ring != null && key != null && !ring.open(key, data, offset, length, plain, nowNs)) {
      onBad.run();
      return;
    }
    if (Seal.isReadable(data, seal)) {
      onKeyPage(data, offset, length, from);
    }
    if (key != null) {
      pass(plain, 0, length, from, nowNs);
      return;
    }
    lockedNs = nowNs;
    boolean mayCome = keys.ownKey != null && rings.isEmpty() && nowNs - joinedNs < KEY_WAIT_NS;
    if (!mayCome || !awaitingKey.hold(data, offset, length, from)) {
      onBad.run();
    }
  }

  private void onKeyPage(byte[] data, int offset, int length, InetSocketAddress from) {
    OwnKey own = keys.ownKey;
    if (own == null || !parses(data, offset, length) || packet.kind() != Packet.Kind.KEYS) {
      return;
    }
    try {
      byte[] statement = packet.content();
      KeyPage page = KeyPage.decode(statement);
      KeyRing ring = byChannel.get(page.edition().channelId());
      if (page.names(own.identity()) && (ring == null || ring.isOutdatedBy(page.edition()))) {
        statements.check(Statement.KEYS, statement, from, () -> unwrap(page, own));
      }
    } catch (WireException e) {
      onBad.run();
    }
  }

  /** Off the packet loop; returns what to do on it. */
  private Runnable unwrap(KeyPage page, OwnKey own) {
    try {
      KeyPage.Grant grant = page.open(own);
      return unlessClosed(() -> accept(grant));
    } catch (GeneralSecurityException e) {
      return onBad;
    }
  }

  private void accept(KeyPage.Grant grant) {
    long channelId = grant.edition().channelId();
    KeyRing ring = byChannel.get(channelId);
    if (ring != null) {
      ring.update(grant, keys.clock.nanos());
    } else if (rings.size() < MAX_RINGS) {
      ring = new KeyRing(grant, key -> keys.useChannelKey(channelId, key));
      byChannel.put(channelId, ring);
      rings.add(ring);
      awaitingKey.release(this, keys.clock.nanos());
    }
  }

  /** Until the first stream is open, data waits for the status that is being verified. */
  private void pass(byte[] data, int offset, int length, InetSocketAddress from, long nowNs) {
    passedNs = nowNs;
    sender = from;
    boolean waits =
        !hasStream
            && statements.isCheckingStatus()
            && parses(data, offset, length)
            && packet.kind() != Packet.Kind.HEARTBEAT;
    if (!waits || !awaitingStatus.hold(data, offset, length, from)) {
      next.onDatagram(data, offset, length, from, nowNs);
    }
  }

  private void releaseIfDecided() {
    if (hasStream || !statements.isCheckingStatus()) {
      awaitingStatus.release(this::pass, keys.clock.nanos());
    }
  }

  private boolean parses(byte[] data, int offset, int length) {
    try {
      packet.parse(data, offset, length);
      return true;
    } catch (WireException e) {
      return false; // It is counted where it is dropped.
    }
  }

  private Runnable unlessClosed(Runnable action) {
    return () -> {
      if (!closed) {
        action.run();
      }
    };
  }
}
