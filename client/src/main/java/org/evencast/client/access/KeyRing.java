package org.evencast.client.access;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.evencast.common.keys.KeyPage;
import org.evencast.common.keys.PacketOpener;
import org.evencast.common.keys.PacketSealer;
import org.evencast.common.keys.SealedNack;
import org.evencast.common.keys.SharedKey;
import org.evencast.wire.Norm;
import org.evencast.wire.Packet;
import org.jspecify.annotations.Nullable;

/** What a station holds of one restricted channel's keys. Confined to the packet loop. */
final class KeyRing {
  /**
   * How long a replaced key is still taken. That covers reordered packets, and no more, because a
   * station that has been removed has the old key too.
   */
  private static final long RETIRED_NS = 2_000_000_000L;

  /** Longer than the gap between heartbeats. After it, the channel may turn out to be open. */
  private static final long SEALED_NS = 3_000_000_000L;

  /** Salts whose counters are remembered: those of the last few starts and keys. */
  private static final int MAX_OPENERS = 8;

  /** How far one of two paths may lag behind the other: a second at 640 Mb/s. */
  private static final int WINDOW = 1 << 16;

  private final List<PacketOpener> openers = new ArrayList<>();
  private final Consumer<@Nullable SharedKey> onUse;
  private KeyPage.Grant grant;
  private PacketSealer nacks;
  private List<SharedKey> retired = List.of();
  private long retiredNs;
  private @Nullable SharedKey inUse;
  private int sourceId;
  private long openedNs;

  /** {@code onUse} hears of each change of the key in use; of null if the channel has opened. */
  KeyRing(KeyPage.Grant grant, Consumer<@Nullable SharedKey> onUse) {
    this.grant = grant;
    this.onUse = onUse;
    nacks = new PacketSealer(grant.nacks());
  }

  boolean isOutdatedBy(KeyPage.Edition edition) {
    return edition.isAfter(grant.edition());
  }

  void update(KeyPage.Grant newer, long nowNs) {
    if (isOutdatedBy(newer.edition())) {
      if (!newer.edition().run().equals(grant.edition().run())) {
        nacks = new PacketSealer(newer.nacks());
      }
      retired = grant.keys();
      retiredNs = nowNs;
      grant = newer;
    }
  }

  @Nullable SharedKey find(long id, long nowNs) {
    SharedKey key = find(grant.keys(), id);
    return key == null && nowNs - retiredNs < RETIRED_NS ? find(retired, id) : key;
  }

  /** As {@link PacketOpener#open}, for a datagram whose seal names {@code key}. */
  boolean open(SharedKey key, byte[] data, int offset, int length, byte[] out, long nowNs) {
    int seal = Norm.findSeal(data, offset, length);
    int index = 0;
    while (index < openers.size() && !openers.get(index).fits(data, seal)) {
      index++;
    }
    boolean known = index < openers.size();
    PacketOpener opener = known ? openers.get(index) : new PacketOpener(key, data, seal, WINDOW);
    if (!opener.open(data, offset, length, out)) {
      return false;
    }
    if (!known) {
      openers.add(0, opener);
      openers.subList(Math.min(MAX_OPENERS, openers.size()), openers.size()).clear();
    }
    if (inUse == null || inUse.id() != key.id()) {
      use(key);
    }
    sourceId = Packet.peekSourceId(data, offset, length);
    openedNs = nowNs;
    return true;
  }

  /** Whether a packet without a seal may be taken from that source. */
  boolean admitsPlain(int source, long nowNs) {
    if (inUse == null || source != sourceId) {
      return true;
    }
    if (nowNs - openedNs < SEALED_NS) {
      return false;
    }
    use(null);
    return true;
  }

  byte[] sealNack(byte[] nack) {
    return inUse == null ? nack : SealedNack.seal(nacks, nack);
  }

  private void use(@Nullable SharedKey key) {
    inUse = key;
    onUse.accept(key);
  }

  private static @Nullable SharedKey find(List<SharedKey> keys, long id) {
    for (int i = 0; i < keys.size(); i++) {
      if (keys.get(i).id() == id) {
        return keys.get(i);
      }
    }
    return null;
  }
}
