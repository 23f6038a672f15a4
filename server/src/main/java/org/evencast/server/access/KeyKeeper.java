package org.evencast.server.access;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.evencast.common.keys.Identity;
import org.evencast.common.keys.KeyPage;
import org.evencast.common.keys.Pairing;
import org.evencast.common.keys.SharedKey;
import org.evencast.server.queue.Signer;
import org.evencast.server.settings.ChannelAccess;
import org.evencast.wire.Statement;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides a restricted channel's keys. A key is replaced when it is old, or when a station that was
 * sent it is no longer entitled. The next one is first on the air for the notice time, so the other
 * stations have it when it comes into use. Each step is on disk before it is on the air.
 */
public final class KeyKeeper {
  /** A station that loses 1% of packets lacks a key after these once in a million times. */
  static final int LEAST_ROUNDS = 3;

  private static final Logger LOG = LoggerFactory.getLogger(KeyKeeper.class);

  /** The channel that the keys are for. */
  public interface Air {
    /** Seals packets with this key from now on. */
    void use(SharedKey key);

    /** Repeats these pages, and takes NACKs under these keys, by their ids. */
    void show(List<byte[]> pages, Map<Long, SharedKey> nackKeys);

    /** How often the pages have all been sent. */
    long rounds();

    /** The channel's first key has been on the air long enough for files to follow. */
    void release();
  }

  private final StreamId stream;
  private final long runMs;
  private final KeyStorage storage;
  private final Signer signer;
  private final Pairings pairings;
  private KeyState state;
  private boolean holding;
  private @Nullable Set<Identity> shown;
  private long nextShownNs;
  private long earlierRounds;
  private int unusable;

  /**
   * Takes up the keys that are in the storage, or makes the first.
   *
   * @param runMs puts this run's key pages after those of any earlier run, or of a spare
   */
  public KeyKeeper(
      StreamId stream, long runMs, KeyStorage storage, Signer signer, Pairings pairings, long nowMs)
      throws IOException {
    this.stream = stream;
    this.runMs = runMs;
    this.signer = signer;
    this.pairings = pairings;
    this.storage = storage;
    state = new KeyState(0, KeyState.Issued.fresh(nowMs), null);
    Optional<byte[]> saved = storage.load();
    holding = saved.isEmpty();
    try {
      if (saved.isPresent()) {
        state = KeyState.decode(saved.get());
      }
    } catch (WireException e) {
      LOG.warn("Channel {}: its stored keys are damaged, so it gets a new one", stream.channel());
      holding = true;
    }
  }

  String channel() {
    return stream.channel();
  }

  SharedKey key() {
    return state.current().key();
  }

  /** Whether no station can have the key yet. */
  boolean isHolding() {
    return holding;
  }

  /** How many of the stations have a key that X25519 refuses. */
  int unusable() {
    return unusable;
  }

  /** Does what is due. After an error nothing has changed, and the next call tries again. */
  void step(Set<Identity> stations, ChannelAccess rules, Air air, long nowMs, LongSupplier clockNs)
      throws IOException {
    long rounds =
        shown != null && (holding || state.next() != null) ? earlierRounds + air.rounds() : 0;
    if (holding && rounds >= LEAST_ROUNDS) {
      holding = false;
      air.release();
    }
    KeyState.Issued current = state.current();
    KeyState.Issued next = state.next();
    boolean switches =
        next != null
            && rounds >= LEAST_ROUNDS
            && clockNs.getAsLong() - nextShownNs >= rules.notice().toNanos();
    if (switches) {
      current = Objects.requireNonNull(next);
      next = null;
    }
    boolean old = next == null && Math.abs(nowMs - current.madeMs()) >= rules.rotate().toMillis();
    if (!switches && !old && stations.equals(shown)) {
      return;
    }
    Set<Long> ids = stations.stream().map(Identity::id).collect(Collectors.toSet());
    boolean begins = old || (next == null && !ids.containsAll(current.holders()));
    if (begins) {
      next = KeyState.Issued.fresh(nowMs);
    }
    // The time of day keeps serials rising should the file be lost.
    KeyState wanted =
        new KeyState(
            Math.max(state.serial() + 1, nowMs),
            current.sentTo(ids),
            next == null ? null : next.sentTo(ids));
    storage.save(wanted.encode());
    state = wanted;
    if (switches) {
      air.use(current.key());
      LOG.info("Channel {}: the new key is in use", stream.channel());
    }
    show(stations, air);
    earlierRounds = begins ? 0 : rounds;
    if (begins || shown == null) {
      nextShownNs = clockNs.getAsLong();
    }
    if (!stations.equals(shown)) {
      LOG.info(
          "Channel {} is restricted; entitled stations: {}", stream.channel(), stations.size());
    }
    if (begins) {
      LOG.info(
          "Channel {}: a new key is on the air, {}",
          stream.channel(),
          old ? "on schedule" : "as a station was removed");
    }
    shown = stations;
  }

  private void show(Set<Identity> stations, Air air) {
    long channelId = stream.channelId();
    List<Pairing> paired = new ArrayList<>();
    unusable = 0;
    for (Identity station : stations) {
      try {
        paired.add(pairings.with(station, channelId));
      } catch (GeneralSecurityException e) {
        unusable++;
      }
    }
    KeyPage.Edition edition =
        new KeyPage.Edition(channelId, runMs, state.serial(), pairings.identity());
    KeyState.Issued next = state.next();
    air.show(
        KeyPage.encode(edition, key(), next == null ? null : next.key(), paired).stream()
            .map(page -> signer.sign(Statement.KEYS, page))
            .toList(),
        paired.stream().map(Pairing::nacks).collect(Collectors.toMap(SharedKey::id, key -> key)));
  }
}
