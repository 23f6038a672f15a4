package org.evencast.client.access;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.evencast.common.host.Host;
import org.evencast.common.host.HostClock;
import org.evencast.common.keys.Identity;
import org.evencast.common.keys.OwnKey;
import org.evencast.common.keys.SharedKey;
import org.evencast.common.keys.Signatures;
import org.evencast.common.keys.WarmUp;
import org.evencast.wire.Statement;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/** A station's keys, and what its {@link PacketGate}s share. Any thread may call. */
public final class StationKeys implements AutoCloseable {
  final HostClock clock;
  final SignatureChecks checks;
  final HeldDatagrams.Budget holdBudget = new HeldDatagrams.Budget();
  final @Nullable OwnKey ownKey;

  /** By channel id, the key that each restricted channel was last heard to use. */
  private final Map<Long, SharedKey> inUse = new ConcurrentHashMap<>();

  private final Map<Long, Identity> trusted = new HashMap<>();

  /** {@code key} is the station's own, if it has one. */
  public StationKeys(Host host, List<Identity> trust, @Nullable OwnKey key) {
    clock = host.clock();
    checks = new SignatureChecks(host);
    ownKey = key;
    trust.forEach(identity -> trusted.put(identity.id(), identity));
  }

  /** Gets the JIT to work on what will be needed. It takes up to a second. */
  public void warmUp() {
    if (ownKey != null) {
      WarmUp.cipher();
    }
    if (isTrusting()) {
      WarmUp.signatures();
    }
  }

  /** Whether statements are verified against trusted keys. */
  public boolean isTrusting() {
    return !trusted.isEmpty();
  }

  /** Whether a statement may be believed. It takes a millisecond, so not on the packet loop. */
  public boolean isAuthentic(Statement kind, byte[] statement) {
    Identity signer = trusted.get(Signatures.signer(kind, statement));
    return !isTrusting() || (signer != null && Signatures.verify(signer, kind, statement));
  }

  /** The key for a restricted stream's catch-up; null for an open one, or while there is none. */
  public @Nullable SharedKey channelKey(StreamId stream) {
    return inUse.get(stream.channelId());
  }

  /** A channel has been heard to use another key; null if it is open or no longer joined. */
  void useChannelKey(long channelId, @Nullable SharedKey key) {
    inUse.compute(channelId, (id, old) -> key);
  }

  boolean claimsTrustedSigner(Statement kind, byte[] statement) {
    return trusted.containsKey(Signatures.signer(kind, statement));
  }

  @Override
  public void close() {
    checks.close();
  }
}
