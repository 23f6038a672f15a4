package org.evencast.server.oneoff;

import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.evencast.common.files.FileNames;
import org.evencast.common.net.Addresses;
import org.evencast.server.core.StationView;

/** Follows the receivers of a one-off transfer by their reports, and says how each has fared. */
public final class Receivers {
  /** As long as a receiver waits for a silent sender. */
  private static final Duration SILENCE = Duration.ofSeconds(10);

  /** How long one may gain nothing from what is being sent, as when its disk is full. */
  private static final Duration FRUITLESS = Duration.ofMinutes(1);

  /**
   * How long one may report nothing new otherwise. It may be flushing a large file; or it is of
   * release 1, and reports only whole objects.
   */
  private static final Duration IDLE = Duration.ofMinutes(30);

  /** Time for a receiver to hear that all has been sent, and to report what it lacks. */
  private static final Duration NOTICE = Duration.ofSeconds(3);

  /** One receiver's result, as a line for the user. */
  public record Result(boolean failed, String text) {}

  private record Key(int id, InetAddress host) {}

  private static final class Receiver {
    StationView view;
    long knownNs;
    long silentNs;
    long mostHeldBytes;

    /** The time since it last gained anything, and the part of it in which data was sent. */
    long idleNs;

    long fruitlessNs;
    boolean stuck;

    Receiver(StationView view) {
      this.view = view;
    }

    void update(StationView next, long elapsedNs, boolean sending) {
      boolean endedOne = ended(next) != ended(view);
      boolean gained = endedOne || next.heldBytes() > mostHeldBytes;
      mostHeldBytes = endedOne ? next.heldBytes() : Math.max(mostHeldBytes, next.heldBytes());
      view = next;
      knownNs += elapsedNs;
      silentNs = next.silentNs();
      if (gained || !lacksAny()) {
        idleNs = 0;
        fruitlessNs = 0;
      } else if (!isSilent()) {
        idleNs += elapsedNs;
        fruitlessNs += sending && next.heldBytes() >= 0 ? elapsedNs : 0;
      }
    }

    boolean lacksAny() {
      return view.pending() > 0 || view.heldBytes() > 0;
    }

    boolean isSilent() {
      return silentNs > SILENCE.toNanos();
    }
  }

  /** The channel forgets a station after ten minutes of silence, and this must not. */
  private final Map<Key, Receiver> heard = new LinkedHashMap<>();

  /**
   * Takes the channel's latest view.
   *
   * @param sending whether data was sent in the {@code elapsedNs} since the one before
   * @return those that have just turned out to be stuck
   */
  List<StationView> update(List<StationView> stations, long elapsedNs, boolean sending) {
    heard.values().forEach(one -> one.silentNs += elapsedNs);
    List<StationView> stuck = new ArrayList<>();
    for (StationView station : stations) {
      Key key = new Key(station.id(), station.address().getAddress());
      Receiver one = heard.computeIfAbsent(key, unused -> new Receiver(station));
      one.update(station, elapsedNs, sending);
      if (!one.stuck && (one.fruitlessNs > FRUITLESS.toNanos() || one.idleNs > IDLE.toNanos())) {
        one.stuck = true;
        stuck.add(station);
      }
    }
    return stuck;
  }

  /** How many are heard now. */
  long alive() {
    return heard.values().stream().filter(one -> !one.isSilent()).count();
  }

  /**
   * Whether any that is alive may yet account for all of so many objects.
   *
   * @param sentNs the time since the last of them was sent
   */
  boolean anyIsWorking(long objects, long sentNs) {
    return heard.values().stream()
        .filter(one -> one.view.reports() && !one.isSilent() && !one.stuck)
        .anyMatch(
            one ->
                ended(one.view) < objects
                    && (one.lacksAny()
                        || Math.min(sentNs, one.knownNs) < NOTICE.toNanos() + one.silentNs));
  }

  /** Whether any has reported in the way that a rate can follow. */
  boolean anySteers() {
    return heard.values().stream().anyMatch(one -> one.view.heldBytes() >= 0);
  }

  List<Result> results(long objects) {
    return heard.values().stream()
        .sorted(Comparator.comparing(one -> one.view.name()))
        .map(one -> result(one, objects))
        .toList();
  }

  private static long ended(StationView station) {
    return station.complete() + station.abandoned();
  }

  private static Result result(Receiver one, long objects) {
    StationView station = one.view;
    String who =
        FileNames.printable(station.name()) + " at " + Addresses.format(station.address()) + ": ";
    if (!station.reports()) {
      return new Result(false, who + "unknown, since a plain NORM receiver does not report");
    }
    if (station.complete() >= objects) {
      return new Result(false, who + "complete");
    }
    String why =
        station.abandoned() > 0
            ? "it gave up " + station.abandoned()
            : one.stuck
                ? "it made no progress; its disk may be full"
                : one.isSilent() ? "it fell silent" : "it joined late";
    return new Result(
        true,
        "%sincomplete, with %s of %s files or bundles: %s"
            .formatted(who, station.complete(), objects, why));
  }
}
