package org.evencast.server.daemon;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.evencast.common.files.FileNames;
import org.evencast.common.metrics.Metrics;
import org.evencast.common.net.Addresses;
import org.evencast.common.status.Wording;
import org.evencast.server.core.StationView;
import org.evencast.server.status.StationTable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs a channel's stations that stop reporting, and knows which of the expected ones are absent.
 * Confined to the janitor.
 */
final class Attendance {
  private static final Logger LOG = LoggerFactory.getLogger(Attendance.class);

  /** A common outage must not fill the log. */
  private static final int MOST_LOGGED = 10;

  private record Key(int id, InetAddress host) {}

  private static final class Expected {
    final Metrics metrics;
    final long sinceNs;
    @Nullable Long heardNs;
    volatile boolean absent;

    Expected(Metrics metrics, long sinceNs) {
      this.metrics = metrics;
      this.sinceNs = sinceNs;
    }
  }

  private final String channel;
  private final Metrics metrics;
  private final Map<String, Expected> expected = new TreeMap<>();
  private Set<Key> silent = Set.of();
  private volatile List<StationTable.Absence> absences = List.of();

  Attendance(String channel, Metrics metrics) {
    this.channel = channel;
    this.metrics = metrics;
  }

  /** Any thread may ask. */
  List<StationTable.Absence> absences() {
    return absences;
  }

  /** Logs the stations that have fallen silent since the last look, and those that are back. */
  void logChanges(List<StationView> stations) {
    Set<Key> now = new HashSet<>();
    List<StationView> stopped = new ArrayList<>();
    List<StationView> back = new ArrayList<>();
    for (StationView station : stations) {
      Key key = new Key(station.id(), station.address().getAddress());
      boolean isSilent = station.reports() && station.entitled() && !station.active();
      if (isSilent) {
        now.add(key);
      }
      if (isSilent && !silent.contains(key)) {
        stopped.add(station);
      } else if (station.active() && silent.contains(key)) {
        back.add(station);
      }
    }
    silent = now;
    lines(stopped.stream().map(Attendance::describe).toList(), "has stopped reporting")
        .forEach(LOG::warn);
    lines(back.stream().map(Attendance::describe).toList(), "is reporting again")
        .forEach(LOG::info);
  }

  /**
   * Follows the stations that the settings expect.
   *
   * @param present the names and addresses of those that report
   * @param patienceNs how long one may take to be heard for the first time
   */
  void expect(List<String> wanted, Set<String> present, long patienceNs, long nowNs) {
    for (String gone :
        expected.keySet().stream().filter(Predicate.not(Set.copyOf(wanted)::contains)).toList()) {
      expected.remove(gone).metrics.withdraw();
    }
    List<StationTable.Absence> absent = new ArrayList<>();
    List<String> newly = new ArrayList<>();
    for (String name : wanted) {
      Expected station = expected.computeIfAbsent(name, unused -> export(name, nowNs));
      boolean isPresent = present.contains(name);
      Long heardNs = isPresent ? Long.valueOf(nowNs) : station.heardNs;
      boolean isAbsent = !isPresent && (heardNs != null || nowNs - station.sinceNs > patienceNs);
      if (isAbsent && !station.absent) {
        newly.add(FileNames.printable(name));
      }
      if (isAbsent) {
        absent.add(
            new StationTable.Absence(
                name, heardNs == null ? -1 : (nowNs - heardNs + patienceNs) / 1e9));
      }
      station.heardNs = heardNs;
      station.absent = isAbsent;
    }
    absences = List.copyOf(absent);
    lines(newly, "is expected, and absent").forEach(LOG::warn);
  }

  void close() {
    expect(List.of(), Set.of(), 0, 0);
  }

  private Expected export(String name, long nowNs) {
    Expected station = new Expected(metrics.labelled("channel", channel, "station", name), nowNs);
    station.metrics.gauge(
        "station_absent",
        "1 while a station that is expected on the channel does not report.",
        () -> station.absent ? 1 : 0);
    return station;
  }

  private List<String> lines(List<String> stations, String what) {
    List<String> lines = new ArrayList<>();
    stations.stream()
        .limit(MOST_LOGGED)
        .forEach(station -> lines.add("Channel " + channel + ": station " + station + " " + what));
    if (stations.size() > MOST_LOGGED) {
      lines.add(
          "Channel "
              + channel
              + ": each of "
              + Wording.count(stations.size() - MOST_LOGGED, "more station")
              + " "
              + what);
    }
    return lines;
  }

  private static String describe(StationView station) {
    return FileNames.printable(station.name())
        + " at "
        + Addresses.format(station.address().getAddress());
  }
}
