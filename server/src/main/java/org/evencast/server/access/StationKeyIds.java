package org.evencast.server.access;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.evencast.server.core.StationView;
import org.evencast.wire.Nack;

/**
 * Remembers under which key each station of a restricted channel reports. Confined to the packet
 * loop.
 */
final class StationKeyIds {
  private record Reporter(long keyId, String name) {}

  /** By the station's id in its NACKs; the one that was heard longest ago comes first. */
  private final Map<Integer, Reporter> byStation = new LinkedHashMap<>(16, 0.75f, true);

  /** Takes a NACK that was sealed with this key. */
  void heard(long keyId, Nack nack) {
    byStation.put(
        nack.station(), new Reporter(keyId, nack.report() == null ? "" : nack.report().name()));
    if (byStation.size() > Roster.MAX_STATIONS) {
      byStation.remove(byStation.keySet().iterator().next());
    }
  }

  Optional<Long> keyOf(int station) {
    return Optional.ofNullable(byStation.get(station)).map(Reporter::keyId);
  }

  /** What the stations call themselves, by the id of their key. */
  Map<Long, String> names() {
    Map<Long, String> names = new HashMap<>();
    byStation.values().forEach(reporter -> names.put(reporter.keyId, reporter.name));
    return names;
  }

  /** Marks the stations whose key is not among these. */
  List<StationView> markRemoved(List<StationView> stations, Set<Long> entitledKeys) {
    Set<Integer> removed = new HashSet<>();
    byStation.forEach(
        (station, reporter) -> {
          if (!entitledKeys.contains(reporter.keyId)) {
            removed.add(station);
          }
        });
    return stations.stream()
        .map(station -> removed.contains(station.id()) ? station.withoutEntitlement() : station)
        .toList();
  }
}
