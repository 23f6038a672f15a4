package org.evencast.server.status;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import org.evencast.common.net.Addresses;
import org.evencast.common.status.Query;
import org.evencast.server.core.StationView;

/** The stations of all channels, each once, the worst first. */
public final class StationTable {
  /** From the worst to the best. */
  public static final List<String> STATES =
      List.of("absent", "silent", "limited", "lossy", "not entitled", "ok");

  /** Less than this is common on a long path, and parity covers it. */
  private static final double LOSSY = 0.01;

  private static final int MOST_ROWS = 20_000;

  private static final Comparator<Station> WORST_FIRST =
      Comparator.<Station>comparingInt(station -> STATES.indexOf(station.state))
          .thenComparingDouble(station -> -station.loss)
          .thenComparingLong(station -> -station.abandonedObjects)
          .thenComparing(Station::name)
          .thenComparing(Station::id);

  private static final Map<String, Comparator<Station>> ORDERS =
      new TreeMap<>(
          Map.of(
              "state", WORST_FIRST,
              "name", Comparator.comparing(Station::name, String.CASE_INSENSITIVE_ORDER),
              "seen", Comparator.comparingDouble(station -> -station.lastSeenSeconds),
              "loss", Comparator.comparingDouble(station -> -station.loss),
              "trip", Comparator.comparingDouble(station -> -station.roundTripSeconds),
              "complete", Comparator.comparingDouble(Station::completeness),
              "repair", Comparator.comparingLong(station -> -station.repairBytes)));

  /**
   * One station, over its channels: the worst of their losses and round trips, and their sums.
   *
   * @param state "silent" if it has stopped reporting on any channel; "absent" if it is expected
   *     there
   * @param lastSeenSeconds -1 for an absent one that has not reported since the channel started
   * @param roundTripSeconds 0 until it is measured
   * @param completeness the share of objects that it has rebuilt by multicast
   * @param channels those that it reports on: their groups reach it
   * @param silentChannels those on which it has stopped reporting
   * @param notEntitledChannels those from which its key has been removed
   */
  public record Station(
      String id,
      String name,
      String address,
      String state,
      double lastSeenSeconds,
      double loss,
      double roundTripSeconds,
      double completeness,
      long pendingObjects,
      long abandonedObjects,
      long repairBytes,
      List<String> channels,
      List<String> silentChannels,
      List<String> notEntitledChannels) {}

  /**
   * An expected station, by its name or address, that does not report on a channel. The time is as
   * in a {@link Station}.
   */
  public record Absence(String station, double lastSeenSeconds) {}

  /** Some rows of the {@code total} that match. */
  public record Page(int total, List<Station> stations) {}

  private record Key(int id, InetAddress host) {}

  private final Map<String, List<StationView>> byChannel;
  private final Map<String, List<Absence>> absences;
  private final List<Station> all;

  public StationTable(Map<String, List<StationView>> byChannel) {
    this(byChannel, Map.of());
  }

  /** Both are by the channel's name. */
  public StationTable(
      Map<String, List<StationView>> byChannel, Map<String, List<Absence>> absences) {
    this.absences = absences;
    this.byChannel = byChannel;
    Map<Key, Map<String, StationView>> merged = new HashMap<>();
    byChannel.forEach(
        (channel, views) ->
            views.forEach(
                view ->
                    merged
                        .computeIfAbsent(
                            new Key(view.id(), view.address().getAddress()), key -> new TreeMap<>())
                        .put(channel, view)));
    all =
        withAbsent(merged.values().stream().map(StationTable::merge).toList()).stream()
            .sorted(WORST_FIRST)
            .toList();
  }

  /** Marks the absent ones, and adds those that the channels have forgotten or never heard. */
  private List<Station> withAbsent(List<Station> heard) {
    Map<String, Map<String, Absence>> absent = new TreeMap<>();
    absences.forEach(
        (channel, list) ->
            list.forEach(
                each ->
                    absent
                        .computeIfAbsent(each.station, name -> new TreeMap<>())
                        .put(channel, each)));
    Set<String> unlisted = new TreeSet<>(absent.keySet());
    List<Station> rows = new ArrayList<>();
    for (Station station : heard) {
      String name = absent.containsKey(station.name) ? station.name : station.address;
      unlisted.remove(name);
      rows.add(absent.containsKey(name) ? absentFrom(station, absent.get(name).keySet()) : station);
    }
    for (String name : unlisted) {
      Map<String, Absence> channels = absent.getOrDefault(name, Map.of());
      double seen =
          channels.values().stream()
              .mapToDouble(Absence::lastSeenSeconds)
              .filter(seconds -> seconds >= 0)
              .min()
              .orElse(-1);
      rows.add(
          new Station(
              "",
              name,
              "",
              "absent",
              seen,
              0,
              0,
              0,
              0,
              0,
              0,
              List.of(),
              List.copyOf(channels.keySet()),
              List.of()));
    }
    return rows;
  }

  private static Station absentFrom(Station station, Set<String> channels) {
    Set<String> silent = new TreeSet<>(channels);
    silent.addAll(station.silentChannels);
    return new Station(
        station.id,
        station.name,
        station.address,
        "absent",
        station.lastSeenSeconds,
        station.loss,
        station.roundTripSeconds,
        station.completeness,
        station.pendingObjects,
        station.abandonedObjects,
        station.repairBytes,
        station.channels,
        List.copyOf(silent),
        station.notEntitledChannels);
  }

  public List<Station> all() {
    return all;
  }

  /** How many stations are in each state. */
  public Map<String, Integer> census() {
    Map<String, Integer> census = new LinkedHashMap<>();
    STATES.forEach(state -> census.put(state, 0));
    all.forEach(station -> census.merge(station.state, 1, Integer::sum));
    return census;
  }

  /**
   * Takes {@code q}, {@code channel}, {@code state}, {@code sort}, {@code offset} and {@code
   * limit}.
   */
  public Page find(Query query) {
    String text = query.text("q").toLowerCase(Locale.ROOT);
    String state = query.choice("state", STATES);
    String channel = query.text("channel");
    List<Station> rows =
        channel.isEmpty()
            ? all
            : new StationTable(
                    Map.of(channel, byChannel.getOrDefault(channel, List.of())),
                    Map.of(channel, absences.getOrDefault(channel, List.of())))
                .all;
    List<Station> matches =
        rows.stream()
            .filter(station -> state.isEmpty() || station.state.equals(state))
            .filter(
                station ->
                    station.name.toLowerCase(Locale.ROOT).contains(text)
                        || station.address.contains(text))
            .sorted(ORDERS.getOrDefault(query.choice("sort", ORDERS.keySet()), WORST_FIRST))
            .toList();
    return new Page(
        matches.size(),
        matches.stream()
            .skip(query.number("offset", 0, 1_000_000))
            .limit(query.number("limit", 100, MOST_ROWS))
            .toList());
  }

  private static Station merge(Map<String, StationView> channels) {
    Collection<StationView> views = channels.values();
    StationView latest = Collections.min(views, Comparator.comparingLong(StationView::silentNs));
    List<String> silent = where(channels, view -> view.entitled() && !view.active());
    List<String> notEntitled = where(channels, view -> !view.entitled());
    double loss = views.stream().mapToDouble(StationView::loss).max().orElse(0);
    boolean limited = views.stream().anyMatch(StationView::limited);
    double complete = sum(views, StationView::complete);
    double pending = sum(views, StationView::pending);
    double abandoned = sum(views, StationView::abandoned);
    return new Station(
        Integer.toHexString(latest.id()),
        latest.name(),
        Addresses.format(latest.address().getAddress()),
        state(!silent.isEmpty(), limited, loss, !notEntitled.isEmpty()),
        latest.silentNs() / 1e9,
        loss,
        views.stream().mapToLong(StationView::roundTripNs).max().orElse(0) / 1e9,
        pending + abandoned == 0 ? 1 : complete / (complete + pending + abandoned),
        (long) pending,
        (long) abandoned,
        (long) sum(views, StationView::repairBytes),
        where(channels, StationView::active),
        silent,
        notEntitled);
  }

  private static String state(boolean silent, boolean limited, double loss, boolean notEntitled) {
    if (silent) {
      return "silent";
    }
    if (limited) {
      return "limited";
    }
    if (loss >= LOSSY) {
      return "lossy";
    }
    return notEntitled ? "not entitled" : "ok";
  }

  private static List<String> where(
      Map<String, StationView> channels, Predicate<StationView> condition) {
    return channels.entrySet().stream()
        .filter(entry -> condition.test(entry.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }

  /** The numbers are the station's word, and as longs they could overflow. */
  private static double sum(Collection<StationView> views, ToDoubleFunction<StationView> value) {
    return views.stream().mapToDouble(value).sum();
  }
}
