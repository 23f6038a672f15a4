package org.evencast.server.oneoff;

import java.net.InetAddress;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.evencast.common.files.FileNames;
import org.evencast.common.net.Addresses;
import org.evencast.server.core.StationView;

/** Follows the receivers of a one-off transfer by their reports, and says how each has fared. */
public final class Receivers {
  /** Two missed reports of release 1, or a long round trip. */
  private static final long SILENT_NS = Duration.ofSeconds(3).toNanos();

  /** One receiver's result, as a line for the user. */
  public record Result(boolean failed, String text) {}

  private record Key(int id, InetAddress host) {}

  private record Heard(StationView view, long atNs) {}

  /** The channel forgets a station after ten minutes of silence, and this must not. */
  private final Map<Key, Heard> heard = new LinkedHashMap<>();

  void update(List<StationView> stations) {
    long nowNs = System.nanoTime();
    for (StationView station : stations) {
      heard.put(
          new Key(station.id(), station.address().getAddress()),
          new Heard(station, nowNs - station.silentNs()));
    }
  }

  /** Whether any that still reports has yet to account for one of so many objects. */
  boolean anyIsWorking(long objects) {
    return heard.values().stream()
        .anyMatch(
            one ->
                one.view.reports()
                    && !isSilent(one)
                    && one.view.complete() + one.view.abandoned() < objects);
  }

  List<Result> results(long objects) {
    return heard.values().stream()
        .sorted(Comparator.comparing(one -> one.view.name()))
        .map(one -> result(one, objects))
        .toList();
  }

  private static Result result(Heard one, long objects) {
    StationView station = one.view;
    String who =
        FileNames.printable(station.name()) + " at " + Addresses.format(station.address()) + ": ";
    if (!station.reports()) {
      return new Result(false, who + "unknown, since a stock receiver does not report");
    }
    if (station.complete() >= objects) {
      return new Result(false, who + "complete");
    }
    String why =
        station.abandoned() > 0
            ? "it gave up " + station.abandoned()
            : isSilent(one)
                ? "it fell silent"
                : station.pending() > 0 ? "it could not keep up" : "it joined late";
    return new Result(
        true,
        "%sincomplete, with %s of %s files or bundles: %s"
            .formatted(who, station.complete(), objects, why));
  }

  private static boolean isSilent(Heard one) {
    return System.nanoTime() - one.atNs > SILENT_NS;
  }
}
