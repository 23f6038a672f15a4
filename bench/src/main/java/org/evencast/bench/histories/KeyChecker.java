package org.evencast.bench.histories;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.evencast.bench.simhost.Machine;
import org.evencast.bench.simhost.SimNetwork;
import org.evencast.bench.simhost.World;
import org.evencast.common.keys.Identity;
import org.evencast.common.keys.Seal;
import org.evencast.wire.Norm;

/**
 * Watches the air. A channel's next key is shown before it is used, and a key never comes back once
 * it is replaced, since a removed station has it.
 */
final class KeyChecker implements SimNetwork.Tap {
  private static final long LEAST_NOTICE_NS = 100 * Dice.MS;

  /** A key page has its key's id in the clear. */
  private record Page(long atNs, String hex) {}

  private final World world;
  private final Centre server;
  private final List<Page> pages = new ArrayList<>();
  private final Map<Integer, Long> inUse = new HashMap<>();
  private final Set<Long> replaced = new HashSet<>();

  KeyChecker(World world, Centre server) {
    this.world = world;
    this.server = server;
  }

  @Override
  public void sent(Machine from, InetSocketAddress to, byte[] packet, int length) {
    int seal = Norm.findSeal(packet, 0, length);
    if (seal < 0 || !server.has(from) || server.wentBack()) {
      return;
    }
    if (Seal.isReadable(packet, seal)) {
      pages.add(new Page(world.events.now(), HexFormat.of().formatHex(packet, 0, length)));
      return;
    }
    long key = Seal.keyId(packet, seal);
    Long before = inUse.put(Centre.channelOf(to), key);
    if (before != null && before != key && wasShown(before, 0)) {
      replaced.add(before);
      if (replaced.contains(key)) {
        world.fail(
            "old key: the server seals packets to " + to + " with a key that it had replaced");
      } else if (!wasShown(key, LEAST_NOTICE_NS)) {
        world.fail(
            "sudden key: the server seals packets to " + to + " with a key that no station has");
      }
    }
  }

  private boolean wasShown(long key, long agoNs) {
    String id = HexFormat.of().toHexDigits(key, 2 * Identity.ID_BYTES);
    return pages.stream()
        .anyMatch(page -> page.atNs <= world.events.now() - agoNs && page.hex.contains(id));
  }
}
