package org.evencast.bench.histories;

import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.evencast.bench.simhost.Machine;
import org.evencast.bench.simhost.SimNetwork;
import org.evencast.bench.simhost.World;
import org.evencast.common.keys.Seal;
import org.evencast.wire.Norm;

/**
 * Watches the air: a channel's key never comes back once it is replaced, since a removed station
 * has it.
 */
final class KeyChecker implements SimNetwork.Tap {
  private final World world;
  private final ServerSite server;
  private final Map<InetSocketAddress, Long> inUse = new HashMap<>();
  private final Set<Long> replaced = new HashSet<>();

  KeyChecker(World world, ServerSite server) {
    this.world = world;
    this.server = server;
  }

  @Override
  public void sent(Machine from, InetSocketAddress to, byte[] packet, int length) {
    int seal = Norm.findSeal(packet, 0, length);
    if (seal < 0
        || Seal.isReadable(packet, seal)
        || !from.equals(server.machine)
        || server.wentBack()) {
      return;
    }
    long key = Seal.keyId(packet, seal);
    Long before = inUse.put(to, key);
    if (before != null && before != key) {
      replaced.add(before);
    }
    if (replaced.contains(key)) {
      world.fail("old key: the server seals packets to " + to + " with a key that it had replaced");
    }
  }
}
