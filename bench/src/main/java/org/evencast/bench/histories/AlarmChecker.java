package org.evencast.bench.histories;

import java.io.IOException;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.evencast.bench.simhost.World;

/**
 * The alarm of a route's {@code expect-every} stands when its files have stopped, and only then.
 */
final class AlarmChecker {
  static final int EVERY_SECONDS = 4;
  private static final long PATIENCE_NS = EVERY_SECONDS * Dice.SECOND * 3 / 2;

  /** The station looks once a second, and a file appears a moment after it has arrived. */
  private static final long SLACK_NS = 2 * Dice.SECOND;

  /** With these a file may arrive long before it appears, or without appearing. */
  private static final Set<Fault> EXCUSES =
      EnumSet.of(
          Fault.PAUSE,
          Fault.FULL_DISK,
          Fault.READ_ONLY_DISK,
          Fault.FAILING_DISK,
          Fault.LOST_WRITES,
          Fault.SLOW_DISK,
          Fault.HUNG_DISK,
          Fault.UNMOUNTED_DISK,
          Fault.RESTORED_STATION);

  private final World world;
  private final StationSite station;
  private final boolean applies;
  private long startedNs;
  private long fileNs = -1;
  private long lookedNs;

  /**
   * How many of the route's files the ledger has settled, and when that was last seen to change.
   */
  private long rows;

  private long newsNs;

  /** Since when the alarm has been seen with no file; or -1. */
  private long alarmNs = -1;

  /** Whether it has stood for long enough to be in the state directory. */
  private boolean stored;

  AlarmChecker(World world, Plan service, StationSite station) {
    this.world = world;
    this.station = station;
    // A refetch brings whole bundles, with files of the route that the station has had.
    applies =
        station.plan.routed()
            && !station.plan.choosy()
            && !station.plan.cramped()
            && Collections.disjoint(service.faults(), EXCUSES);
  }

  static boolean isAlarm(String problem) {
    return problem.contains("though one is expected every");
  }

  void started() {
    startedNs = world.events.now();
  }

  /** Also after a power cut, since the count is not flushed. */
  void forgetAlarm() {
    alarmNs = -1;
    stored = false;
  }

  /** A file of the route has appeared. */
  void appeared() {
    fileNs = world.events.now();
  }

  void check(List<LedgerChecker.Entry> ledger) throws IOException {
    long nowNs = world.events.now();
    // A file that is outdated or a second copy has arrived too, though it never appears.
    long settled =
        ledger.stream()
            .filter(entry -> entry.row().state().isSettled() && Shelves.isMap(entry.key().name()))
            .count();
    if (settled != rows || fileNs > lookedNs) {
      rows = settled;
      newsNs = nowNs;
      forgetAlarm();
    }
    lookedNs = nowNs;
    if (!applies || !station.isUp() || nowNs < startedNs + SLACK_NS) {
      return;
    }
    boolean alarm = station.hasAlarm();

    long quietNs = nowNs - fileNs;
    if (alarm
        && fileNs > startedNs + SLACK_NS
        && quietNs > SLACK_NS
        && quietNs < PATIENCE_NS - SLACK_NS / 2) {
      world.fail("false alarm: " + station.machine.name + " has just had a file of its route");
    }
    if (!alarm && (stored || nowNs - Math.max(newsNs, startedNs) > PATIENCE_NS + SLACK_NS)) {
      world.fail("no alarm: the files of a route have stopped at " + station.machine.name);
    }
    if (alarm && alarmNs < 0) {
      alarmNs = nowNs;
    }
    stored |= alarm && alarmNs > startedNs && nowNs > alarmNs + SLACK_NS;
  }
}
