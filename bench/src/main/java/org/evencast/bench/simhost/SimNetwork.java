package org.evencast.bench.simhost;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Carries datagrams between machines, through the faults of the paths at both ends. */
public final class SimNetwork {
  /** One machine's connection, in both directions. The shares are probabilities for each packet. */
  public static final class Path {
    public long delayNs = 1_000_000;
    public double loss;
    public double damage;
    public double duplication;
    public double reordering;
    public long cutUntilNs;

    public void mend() {
      loss = 0;
      damage = 0;
      duplication = 0;
      reordering = 0;
    }
  }

  /** Sees each datagram as it leaves its machine. */
  public interface Tap {
    void sent(Machine from, InetSocketAddress to, byte[] packet, int length);
  }

  private static final long LONGEST_DETOUR_NS = 300_000_000;

  private final World world;
  private final Map<InetSocketAddress, List<SimSocket>> bound = new HashMap<>();
  private final List<Tap> taps = new ArrayList<>();
  private int ports;

  SimNetwork(World world) {
    this.world = world;
  }

  public void tap(Tap tap) {
    taps.add(tap);
  }

  InetSocketAddress freeAddress(Machine machine) {
    return new InetSocketAddress(machine.address, 40_000 + ports++);
  }

  void bind(SimSocket socket) {
    List<SimSocket> sockets = bound.computeIfAbsent(socket.local, address -> new ArrayList<>());
    sockets.removeIf(old -> !old.isOpen());
    sockets.add(socket);
  }

  boolean isCut(Machine one, Machine other) {
    return world.events.now() < Math.max(one.path.cutUntilNs, other.path.cutUntilNs);
  }

  void carry(SimSocket from, InetSocketAddress to, byte[] packet, int length) {
    world.trace(length);
    taps.forEach(tap -> tap.sent(from.machine, to, packet, length));
    Path near = from.machine.path;
    if (world.happens(near.loss)) {
      return;
    }
    for (SimSocket receiver : bound.getOrDefault(to, List.of())) {
      Path far = receiver.machine.path;
      if (!receiver.isOpen() || isCut(from.machine, receiver.machine) || world.happens(far.loss)) {
        continue;
      }
      for (int copies = world.happens(near.duplication + far.duplication) ? 2 : 1;
          copies > 0;
          copies--) {
        byte[] sound = Arrays.copyOf(packet, length);
        // Damage draws from its own source, since how often it does depends on bytes of ciphertext.
        byte[] arriving =
            world.happens(near.damage + far.damage)
                ? Damage.to(sound, world.random.split())
                : sound;
        long detourNs =
            world.happens(near.reordering + far.reordering)
                ? world.random.nextLong(LONGEST_DETOUR_NS)
                : 0;
        world.events.after(
            near.delayNs + far.delayNs + detourNs, () -> receiver.receive(arriving, from.local));
      }
    }
  }
}
