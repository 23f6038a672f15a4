package org.evencast.bench.histories;

import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.evencast.bench.histories.LedgerChecker.Entry;
import org.evencast.bench.simhost.World;
import org.evencast.client.ledger.FileState;
import org.evencast.server.orders.QueueOrder.Action;
import org.evencast.wire.StreamId;

/** With {@code in-order}, no file overtakes one that was queued before it until its time is up. */
final class OrderChecker {
  /** These make a file wait for its place, come twice or fail its hash, or they end a stream. */
  private static final Set<Fault> EXCUSES =
      EnumSet.of(
          Fault.FULL_DISK,
          Fault.READ_ONLY_DISK,
          Fault.FAILING_DISK,
          Fault.LOST_WRITES,
          Fault.UNMOUNTED_DISK,
          Fault.LYING_CACHE,
          Fault.RESTORED_STATION,
          Fault.RESTORED_SERVER,
          Fault.LOST_DATABASE,
          Fault.LAGGING_REPLICA,
          Fault.REBOOT_STORM);

  private record Appearance(Product product, int place, long atNs) {}

  private final World world;
  private final Plan.Station station;
  private final QueueChecker queue;
  private final boolean applies;
  private final Map<Product.Key, Appearance> first = new HashMap<>();

  OrderChecker(World world, Plan service, Plan.Station station, QueueChecker queue) {
    this.queue = queue;
    this.world = world;
    this.station = station;
    applies =
        station.inOrderSeconds() > 0
            && !station.cramped()
            && !station.choosy()
            && Collections.disjoint(service.faults(), EXCUSES);
  }

  void appeared(Product product) {
    first.putIfAbsent(product.key, new Appearance(product, first.size(), world.events.now()));
  }

  /** The ledger gives the streams and the queue times, and says which files were once lost. */
  void check(List<Entry> ledger) {
    Map<StreamId, TreeMap<Long, Appearance>> streams = new HashMap<>();
    for (Entry entry : applies ? ledger : List.<Entry>of()) {
      Appearance file = first.get(entry.key());
      if (file != null
          && entry.row().state() == FileState.DELIVERED
          && !entry.row().reported()
          && !file.product.mayRepeat
          && queue.timesOrdered(Action.RESEND, entry.key()) == 0
          && queue.timesOrdered(Action.WITHDRAW, entry.key()) == 0) {
        streams
            .computeIfAbsent(entry.stream(), id -> new TreeMap<>())
            .put(entry.row().queuedUs(), file);
      }
    }
    streams.values().forEach(byQueueTime -> checkStream(List.copyOf(byQueueTime.values())));
  }

  private void checkStream(List<Appearance> asQueued) {
    Appearance last = asQueued.get(0);
    for (Appearance file : asQueued) {
      if (file.place >= last.place) {
        last = file;
      } else if (file.atNs - file.product.writtenNs < station.inOrderSeconds() * Dice.SECOND) {
        world.fail(
            "out of order: "
                + station.name()
                + " published "
                + file.product
                + " before "
                + last.product);
      }
    }
  }
}
