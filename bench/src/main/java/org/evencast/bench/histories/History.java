package org.evencast.bench.histories;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.evencast.bench.simhost.Machine;
import org.evencast.bench.simhost.World;
import org.evencast.server.store.FileListing;
import org.jspecify.annotations.Nullable;

/**
 * One run of the whole service: a calm start, a time of files and faults, and the recovery. Half of
 * them end with a power cut everywhere.
 */
final class History {
  /** Enough for a station to follow every channel. */
  private static final long SETTLE_NS = 3 * Dice.SECOND;

  private static final long TROUBLE_NS = 15 * Dice.SECOND;
  private static final long LOOK_NS = 4 * Dice.SECOND;

  /** Catch-up may rest for a minute between its rounds. */
  private static final long RECOVERY_NS = 240 * Dice.SECOND;

  /**
   * How a history went.
   *
   * @param failure the first broken promise, which begins with its kind and a colon
   * @param flushes the names of those that were made
   * @param trace the same for every run of the seed
   */
  record Result(
      long seed,
      @Nullable String failure,
      long deliveries,
      long faults,
      Set<String> flushes,
      long trace,
      List<String> log) {
    String kindOfFailure() {
      return String.valueOf(failure).split(":", 2)[0];
    }
  }

  private final World world;
  private final Dice dice;
  private final DataCentre server;
  private final List<StationSite> stations = new ArrayList<>();
  private final Mischief mischief;
  private final Ambush ambush;
  private final LimitChecker limits;
  private final RecoveryChecker recovery;
  private final ReceiptChecker receipts;
  private long calmFromNs;
  private long faults;

  private History(World world, Experiment experiment) throws IOException {
    this.world = world;
    dice = new Dice(world.random.split());
    Plan plan = Plan.draw(dice, experiment);
    world.note(plan.toString());
    server = new DataCentre(world, dice, plan);
    Machine cache = world.newMachine("cache");
    for (Plan.Station station : plan.stations()) {
      stations.add(new StationSite(world, dice, plan, station, server, cache));
    }
    mischief =
        new Mischief(
            world,
            dice,
            plan,
            server,
            stations,
            new Cache(world, dice, cache, server, plan.signed()));
    ambush = new Ambush(world, dice, plan, mischief, experiment);
    sites().forEach(ambush::watch);
    DamageChecker.watch(world, plan);
    limits = new LimitChecker(world, plan, server);
    world.network.tap(new KeyChecker(world, server));
    world.network.tap(new SenderChecker(world, server));
    receipts = new ReceiptChecker(world, server);
    recovery = new RecoveryChecker(world, server, stations);
  }

  /** The result has the last {@code logLines}. */
  static Result run(long seed, Experiment experiment, int logLines) throws IOException {
    try (World world = new World(seed, logLines)) {
      History history = new History(world, experiment);
      world.attempt(history::unfold);
      history.server.close();
      long deliveries =
          history.stations.stream().mapToLong(station -> station.published.count()).sum();
      return new Result(
          seed,
          world.failure().orElse(null),
          deliveries,
          history.faults,
          history.ambush.flushes(),
          world.trace(),
          world.log());
    }
  }

  private void scheduleFilesAndFaults() {
    calmFromNs = world.events.now() + TROUBLE_NS;
    stations.stream()
        .filter(station -> station.plan.joinsLate())
        .forEach(station -> world.after(someTime(), station::start));
    List<Long> bursts = Stream.generate(this::someTime).limit(dice.between(5, 15)).toList();
    bursts.forEach(atNs -> world.after(atNs, server.producer::burst));
    for (int left = dice.scaled(2, 25); left > 0; left--) {
      // Most faults come just as there is work to do.
      world.after(
          dice.chance(0.3) ? someTime() : dice.oneOf(bursts) + dice.millis(600, 2500),
          () -> {
            faults++;
            calmFromNs = Math.max(calmFromNs, mischief.strike());
          });
    }
  }

  private long someTime() {
    return dice.random().nextLong(TROUBLE_NS);
  }

  private void unfold() throws IOException {
    server.nodes.forEach(node -> world.after(0, node::start));
    stations.stream()
        .filter(station -> !station.plan.joinsLate())
        .forEach(station -> world.after(dice.millis(1, 500), station::start));
    // A new cluster waits out one lease before it sends.
    awaitRecovery(() -> unsettledDaemon(server.servers == null ? SETTLE_NS : 3 * SETTLE_NS));
    scheduleFilesAndFaults();
    awaitRecovery(() -> unsettledDaemon(0));
    ambush.end();
    server.operator.resumeWhatCameBack();
    for (StationSite station : stations) {
      station.stopFiltering();
    }
    server.producer.oneOnEachChannel();
    awaitRecovery(recovery::firstComplaint);
    if (dice.chance(0.5)) {
      // Whatever has gone unflushed in all this time shows now.
      server.nodes.forEach(node -> node.kill(node::cutPower));
      stations.forEach(station -> station.kill(station::cutPower));
      calmFromNs = world.events.now();
      awaitRecovery(recovery::firstComplaint);
      awaitRecovery(() -> LeftoverChecker.firstComplaint(server, stations));
    }
    awaitRecovery(() -> receipts.firstComplaint(stations));
    stations.forEach(station -> station.published.checkWhole());
  }

  private Stream<Site<?>> sites() {
    return Stream.concat(server.nodes.stream(), stations.stream());
  }

  private Optional<String> unsettledDaemon(long nanos) {
    return sites()
        .filter(site -> site.isUnsettled(nanos))
        .map(site -> "unhealthy: " + site.machine.name + " stays down")
        .findFirst();
  }

  private interface Complainer {
    Optional<String> firstComplaint() throws IOException;
  }

  private void awaitRecovery(Complainer checker) throws IOException {
    while (world.failure().isEmpty()) {
      if (world.events.now() > calmFromNs && world.plannedActions() == 0) {
        Optional<String> complaint = checker.firstComplaint();
        if (complaint.isEmpty()) {
          return;
        }
        if (world.events.now() > calmFromNs + RECOVERY_NS) {
          world.fail(complaint.get());
        } else if (complaint.get().startsWith(RecoveryChecker.NOT_DELIVERED)) {
          for (StationSite station : stations) {
            station.refetchWhatItGaveUp();
          }
        } else {
          for (StationSite station : stations) {
            station.seeToFailures();
          }
        }
      }
      world.events.runUntil(world.events.now() + LOOK_NS);
      checkLedgersAndLimits();
    }
  }

  private void checkLedgersAndLimits() throws IOException {
    List<FileListing.File> listing = server.listing();
    limits.checkQueues(listing);
    server.queue.check(listing);
    for (StationSite station : stations) {
      limits.check(station);
      receipts.checkClaims(station, listing);
      if (station.isUp()) {
        List<LedgerChecker.Entry> ledger =
            LedgerChecker.check(world, station, server.producer.products().keySet());
        station.order.check(ledger);
        station.alarm.check(ledger);
        if (!server.wentBack()) {
          LedgerChecker.checkWriteOffs(world, station, ledger, listing);
        }
      }
    }
  }
}
