package org.evencast.bench.histories;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.evencast.bench.simdisk.Volume;
import org.evencast.bench.simhost.ServerFaults;
import org.evencast.bench.simhost.SimNetwork;
import org.evencast.bench.simhost.World;

/** Brings faults about. Each ends by itself. */
final class Mischief {
  /** A server compares its clocks once a second, so it is not promised to notice a shorter one. */
  private static final long SHORTEST_CLOCK_ERROR_NS = 1100 * Dice.MS;

  private static final List<Duration> CLOCK_ERRORS =
      List.of(
          Duration.ofMillis(300),
          Duration.ofSeconds(20),
          Duration.ofHours(2),
          Duration.ofDays(400));

  private static final long REBOOT_EVERY_NS = 6 * Dice.SECOND;

  private final World world;
  private final Dice dice;
  private final Plan plan;
  private final DataCentre server;
  private final List<StationSite> stations;
  private final Cache cache;
  private long stormEndNs;

  Mischief(
      World world,
      Dice dice,
      Plan plan,
      DataCentre server,
      List<StationSite> stations,
      Cache cache) {
    this.world = world;
    this.dice = dice;
    this.plan = plan;
    this.server = server;
    this.stations = stations;
    this.cache = cache;
  }

  /** Causes one of the plan's faults, and returns when it will be over. */
  long strike() throws IOException {
    Fault fault = dice.oneOf(plan.faults());
    StationSite station = dice.oneOf(stations);
    ServerSite node = server.anyNode();
    Site<?> site =
        switch (fault) {
          case RESTORED_SERVER, LOST_DATABASE, KEY_CHANGE, REBOOT_STORM -> node;
          case RESTORED_STATION, UNMOUNTED_DISK, FAILING_TARGET -> station;
          default ->
              !fault.befalls(false) || dice.chance(plan.isCluster() ? 0.7 : 0.45) ? node : station;
        };
    long lastsNs = dice.millis(fault == Fault.LYING_CACHE ? 5000 : 100, 14_000);
    long untilNs = world.events.now() + lastsNs;
    world.note(
        "FAULT "
            + fault
            + " at "
            + site.machine.name
            + ", for "
            + lastsNs / Dice.MS
            + " ms if it lasts");
    SimNetwork.Path path = site.machine.path;
    switch (fault) {
      case LOSS -> spoil(path, lastsNs, () -> path.loss = dice.scaled(1, 50) / 100.0);
      case DAMAGE -> spoil(path, lastsNs, () -> path.damage = dice.scaled(1, 30) / 100.0);
      case DUPLICATION -> spoil(path, lastsNs, () -> path.duplication = dice.scaled(1, 50) / 100.0);
      case REORDERING -> spoil(path, lastsNs, () -> path.reordering = dice.scaled(1, 50) / 100.0);
      case PARTITION -> path.cutUntilNs = untilNs;
      case KILL -> site.kill(() -> {});
      case POWER_CUT -> site.kill(site::cutPower);
      case KILL_THEN_POWER_CUT -> {
        site.killThenCutPower();
        server.producer.burst();
      }
      case RESTART -> site.restart();
      case PAUSE -> site.pause(untilNs);
      case FULL_DISK -> anyVolume(site).trouble(Volume.Trouble.FULL, untilNs);
      case READ_ONLY_DISK -> anyVolume(site).trouble(Volume.Trouble.READ_ONLY, untilNs);
      case FAILING_DISK -> anyVolume(site).trouble(Volume.Trouble.FAILING, untilNs);
      case LOST_WRITES -> anyVolume(site).trouble(Volume.Trouble.LOSING_WRITES, untilNs);
      case SLOW_DISK -> anyVolume(site).trouble(Volume.Trouble.SLOW, untilNs);
      case HUNG_DISK -> site.machine.hangDisk(untilNs);
      case UNMOUNTED_DISK -> {
        station.unmountFor(lastsNs);
        server.producer.burst();
      }
      case WRONG_CLOCK -> setClockWrong(site, lastsNs);
      case RESTORED_STATION -> station.restoreLater();
      case RESTORED_SERVER -> node.restoreLater(node::noteRestored);
      case LOST_DATABASE -> node.kill(() -> loseDatabase(node));
      case RELOAD -> site.reload();
      case KEY_CHANGE -> changeKeys(lastsNs);
      case ORDERS -> server.operator.work(lastsNs);
      case LYING_CACHE -> {
        // Stations ask it for the rest of a file when a link fails in the middle of one.
        cache.lieUntil(untilNs);
        cutServerOffAfter(server.producer.image() * 9 / 10);
      }
      case FAILING_TARGET -> {
        stations.forEach(each -> each.spoilTarget(untilNs));
        server.producer.burst();
      }
      case REBOOT_STORM -> {
        return rebootOften(node, station);
      }
      default -> strikeCluster(fault, node, lastsNs);
    }
    return untilNs;
  }

  private void strikeCluster(Fault fault, ServerSite node, long lastsNs) throws IOException {
    ClusterServers servers = requireNonNull(server.servers);
    ServerFaults either = dice.chance(0.5) ? servers.database.faults : servers.bucket.faults;
    long untilNs = world.events.now() + lastsNs;
    switch (fault) {
      case HANDOVER -> servers.askForHandover();
      case LOST_NODE -> node.kill(node::loseDisks);
      case CUT_FROM_DATABASE -> servers.database.faults.cutOff(node.machine, untilNs);
      case CUT_FROM_BUCKET -> servers.bucket.faults.cutOff(node.machine, untilNs);
      case STORE_AWAY -> either.awayUntilNs = untilNs;
      case STORE_SLOW -> either.slowUntilNs = untilNs;
      case STORE_FLAKY -> either.flakyUntilNs = untilNs;
      case BUCKET_FULL -> servers.bucket.fullUntilNs = untilNs;
      case DATABASE_RESTART -> servers.database.restart();
      case LAGGING_REPLICA -> {
        Runnable promotion = servers.database.lagBehind();
        server.producer.burst();
        world.after(
            lastsNs / 2,
            () -> {
              world.note("the replica is promoted");
              server.noteLostCommits();
              promotion.run();
            });
      }
      default -> throw new IllegalArgumentException(fault.name());
    }
  }

  /** Cuts the power within the daemon's next steps, or those of its next run, or a little later. */
  void cutOff(Site<?> site) {
    if (site instanceof ServerSite node
        && plan.faults().contains(Fault.LOST_DATABASE)
        && dice.chance(0.5)) {
      node.kill(() -> loseDatabase(node));
    } else if (dice.chance(0.25)) {
      site.killThenCutPower();
    } else if (dice.chance(0.2)) {
      world.after(dice.millis(100, 3000), () -> site.kill(site::cutPower));
    } else {
      site.kill(site::cutPower);
    }
  }

  /**
   * The station is cut off meanwhile, or reboots as often. One storm is enough for a history, since
   * it lasts for minutes.
   */
  private long rebootOften(ServerSite node, StationSite station) {
    if (stormEndNs == 0) {
      int reboots = dice.between(10, 45);
      boolean cutOff = dice.chance(0.5);
      for (int i = 0; i < reboots; i++) {
        long atNs = i * REBOOT_EVERY_NS;
        if (dice.chance(0.8)) {
          world.after(atNs, server.producer::burst);
        }
        world.after(atNs + 2 * Dice.SECOND, () -> node.kill(node::cutPower));
        if (!cutOff && dice.chance(0.6)) {
          world.after(atNs + dice.millis(1, 5000), () -> station.kill(station::cutPower));
        }
      }
      stormEndNs = world.events.now() + reboots * REBOOT_EVERY_NS;
      if (cutOff) {
        station.machine.path.cutUntilNs = stormEndNs;
      } else {
        SimNetwork.Path path = station.machine.path;
        spoil(path, reboots * REBOOT_EVERY_NS, () -> path.loss = dice.scaled(1, 30) / 100.0);
      }
    }
    return stormEndNs;
  }

  /** For a moment, once it has sent so many bytes of files. */
  private void cutServerOffAfter(long bytes) {
    AtomicLong left = new AtomicLong(bytes);
    world.network.tap(
        (from, to, packet, length) -> {
          if (server.has(from) && length > 1000 && left.get() > 0 && left.addAndGet(-length) <= 0) {
            from.path.cutUntilNs = world.events.now() + 500 * Dice.MS;
          }
        });
  }

  private void spoil(SimNetwork.Path path, long lastsNs, Runnable how) {
    how.run();
    world.after(lastsNs, path::mend);
  }

  private Volume anyVolume(Site<?> site) {
    return dice.oneOf(site.machine.disk.volumes());
  }

  private void setClockWrong(Site<?> site, long lastsNs) {
    Duration error = dice.oneOf(CLOCK_ERRORS).multipliedBy(dice.chance(0.5) ? 1 : -1);
    world.note("the clock is off by " + error);
    site.setClockError(error);
    // A cluster takes its time of day from its database.
    if (site instanceof ServerSite && !plan.isCluster()) {
      server.noteWrongClock(error);
    }
    if (dice.chance(0.7)) {
      world.after(
          Math.max(lastsNs, SHORTEST_CLOCK_ERROR_NS), () -> site.setClockError(Duration.ZERO));
    }
  }

  private void loseDatabase(ServerSite node) throws IOException {
    world.note("server loses its database");
    node.machine.disk.loseDatabases();
    server.noteGoneBack();
    if (dice.chance(0.7)) {
      node.cutPower();
      if (dice.chance(0.5)) {
        world.note("the clock's battery is flat");
        Duration error = Duration.ofDays(-400);
        node.setClockError(error);
        server.noteWrongClock(error);
      }
    }
  }

  private void changeKeys(long lastsNs) throws IOException {
    if (!plan.signed()) {
      return;
    }
    if (dice.chance(0.3)) {
      server.replaceSigningKey();
    } else {
      server.entitleAllBut(dice.between(0, Plan.MOST_STATIONS));
      world.after(lastsNs, () -> server.entitleAllBut(-1));
    }
  }
}
