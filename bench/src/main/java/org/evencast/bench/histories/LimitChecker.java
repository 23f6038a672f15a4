package org.evencast.bench.histories;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.evencast.bench.simhost.Machine;
import org.evencast.bench.simhost.SimNetwork;
import org.evencast.bench.simhost.World;
import org.evencast.client.daemon.ClientSnapshot;
import org.evencast.client.ledger.LedgerSearch;
import org.evencast.server.store.FileListing;

/** Sees that no limit is passed. */
final class LimitChecker implements SimNetwork.Tap {
  /** Ethernet, IP and UDP. */
  private static final int HEADER_BYTES = 14 + 20 + 8;

  /** A queue may pass its size by one object, and none is larger. */
  private static final long LARGEST_OBJECT = 1_700_000;

  /** None of the files that are written among the faults shrinks to less than this part of it. */
  private static final long LARGEST_EXPANSION = 3;

  private record Packet(long atNs, int bytes) {}

  private final World world;
  private final Plan plan;
  private final Centre server;
  private final Queue<Packet> lastSecond = new ArrayDeque<>();
  private long bytes;
  private long bitsPerSecond;

  LimitChecker(World world, Plan plan, Centre server) {
    this.world = world;
    this.plan = plan;
    this.server = server;
    world.network.tap(this);
    server.onRate(
        rate -> {
          bitsPerSecond = rate;
          lastSecond.clear();
          bytes = 0;
        });
  }

  @Override
  public void sent(Machine from, InetSocketAddress to, byte[] packet, int length) {
    if (server.has(from)) {
      long nowNs = world.events.now();
      while (!lastSecond.isEmpty() && lastSecond.element().atNs <= nowNs - Dice.SECOND) {
        bytes -= lastSecond.remove().bytes;
      }
      // The first packet of a second may begin at its very end, so the newest is not counted.
      require(8 * bytes, bitsPerSecond, "the bits that the server sent in a second");
      lastSecond.add(new Packet(nowNs, length + HEADER_BYTES));
      bytes += length + HEADER_BYTES;
    }
  }

  void check(StationSite station) throws IOException {
    String name = station.machine.name;
    station.call(
        (client, host) -> {
          ClientSnapshot now = client.snapshot();
          require(
              now.incomplete(), now.limits().incompleteFiles(), "the incomplete files of " + name);
          require(now.stagingBytes(), now.limits().staging().bytes(), "the staging of " + name);
          require(now.memoryBytes(), now.limits().memory().bytes(), "the memory of " + name);
        });
    require(
        LedgerSearch.diskBytes(station.machine.files.getPath(Site.STATE)),
        StationSite.DATABASE_BYTES,
        "the ledger of " + name);
  }

  void checkQueues(List<FileListing.File> listing) {
    for (Plan.Channel channel : plan.channels()) {
      long queued =
          listing.stream()
              .filter(
                  file -> file.channel().equals(channel.name()) && file.state().equals("queued"))
              .mapToLong(FileListing.File::size)
              .sum();
      // The listing has the originals' sizes, and the limit is for what is stored.
      // Each node may fill the same room at once.
      long expansion = plan.compressing() ? LARGEST_EXPANSION : 1;
      require(
          queued,
          plan.nodes() * (expansion * channel.queueBytes() + LARGEST_OBJECT),
          "the queue of " + channel.name());
    }
  }

  private void require(long used, long limit, String what) {
    if (used > limit) {
      world.fail("limit passed: " + what + " came to " + used + ", above " + limit);
    }
  }
}
