package org.evencast.server.daemon;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.evencast.common.host.HostClock;
import org.evencast.common.metrics.Counters;
import org.evencast.common.status.CounterHistory;
import org.evencast.common.status.DiskReads;
import org.evencast.common.status.FileSearch;
import org.evencast.common.status.Overview;
import org.evencast.common.status.Overview.Limit;
import org.evencast.common.status.StatusSite;
import org.evencast.server.cluster.ClusterView;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.core.StationView;
import org.evencast.server.daemon.ServerSnapshot.ChannelView;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.receipts.FilesAtStation;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.QueuePolicy;
import org.evencast.server.status.ServerAnswers;
import org.evencast.server.status.ServerStatus;
import org.evencast.server.status.StationTable;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.FileListing;
import org.jspecify.annotations.Nullable;

/** Feeds the status page from a running server. */
final class ServerPage implements StatusSite.Source {
  /**
   * Copying the stations takes the packet loop's time, so all who look share one copy this long.
   */
  private static final long FRESH_NS = TimeUnit.MILLISECONDS.toNanos(500);

  private static final int WORST_SHOWN = 10;
  private static final int UNSEEN_SHOWN = 100;

  /** Far above what an idle channel's heartbeats take. */
  private static final long BUSY_BITS_PER_SECOND = 20_000;

  private record Look(
      long takenNs, ServerSnapshot snapshot, StationTable stations, List<String> unseen) {}

  private final HostClock clock;
  private final Server server;
  private final Map<String, ServedChannel> byName;
  private final ChannelSet channelSet;
  private final Backing backing;
  private final DiskReads disk = new DiskReads();
  private @Nullable Look look;

  ServerPage(HostClock clock, Server server, ChannelSet channelSet, Backing backing) {
    this.clock = clock;
    this.server = server;
    this.channelSet = channelSet;
    this.backing = backing;
    byName = channelSet.byName();
  }

  @Override
  public List<String> problems() {
    return server.problems();
  }

  @Override
  public CounterHistory.Reading read() {
    Map<String, Map<String, Long>> counters = new HashMap<>();
    Map<String, Double> levels = new TreeMap<>();
    byName.forEach(
        (name, served) -> {
          Counters<ServerCounter> sent = served.channel.packets;
          counters.put(
              name,
              Map.of(
                  CounterHistory.BYTES,
                  sent.get(ServerCounter.BYTES),
                  "source",
                  sent.get(ServerCounter.SOURCE_PACKETS),
                  "parity",
                  sent.get(ServerCounter.PARITY_PACKETS),
                  "repair",
                  sent.get(ServerCounter.REPAIR_PACKETS)));
          levels.merge("medianLoss", served.stations.census().medianLoss(), Math::max);
          levels.merge("worstLoss", served.stations.census().worstLoss(), Math::max);
        });
    return new CounterHistory.Reading(counters, levels);
  }

  @Override
  public Map<String, StatusSite.Document> documents(CounterHistory history) {
    return Map.of(
        "/status.json", query -> status(look(), history),
        "/stations.json", query -> look().stations.find(query),
        "/files.json",
            query -> {
              String station = query.text("station");
              FileSearch search =
                  new FileSearch(
                      query, station.isEmpty() ? FileListing.STATES : FilesAtStation.STATES);
              if (!station.isEmpty()) {
                search.sortBySendTime();
              }
              return disk.read(
                  () -> {
                    try (Catalogue catalogue = backing.openCatalogue()) {
                      return station.isEmpty()
                          ? FileListing.search(catalogue, search)
                          : FileListing.search(
                              catalogue, search, new FilesAtStation(catalogue, station)::atStation);
                    }
                  });
            });
  }

  private synchronized Look look() {
    if (look == null || clock.nanos() - look.takenNs > FRESH_NS) {
      ServerSnapshot snapshot = server.snapshot();
      Map<String, List<StationView>> stations = new HashMap<>();
      snapshot.channels().forEach(view -> stations.put(view.config().name(), view.stations()));
      Map<String, List<StationTable.Absence>> absences = new HashMap<>();
      byName.forEach((name, served) -> absences.put(name, served.stations.attendance.absences()));
      StationTable table = new StationTable(stations, absences);
      look = new Look(clock.nanos(), snapshot, table, unseen(table));
    }
    return look;
  }

  /** The stations that a roster or a [[station]] table names, and that do not report. */
  private List<String> unseen(StationTable heard) {
    Set<String> unseen = new TreeSet<>(server.namedStations());
    for (StationTable.Station station : heard.all()) {
      unseen.remove(station.name());
      unseen.remove(station.address());
    }
    byName.values().forEach(served -> unseen.addAll(served.channel.unheardStations()));
    return List.copyOf(unseen);
  }

  private ServerStatus status(Look at, CounterHistory history) {
    ServerSnapshot now = at.snapshot;
    List<ServerStatus.Channel> channels = new ArrayList<>();
    List<String> warnings = new ArrayList<>(server.warnings());
    List<Limit> limits = new ArrayList<>();
    for (ChannelView view : now.channels()) {
      String name = view.config().name();
      ServedChannel served = byName.get(name);
      if (served != null) {
        channels.add(channel(view, served, history.bitsPerSecond(name)));
        served
            .stations
            .alert()
            .ifPresent(reason -> warnings.add("channel " + name + ": " + reason));
        limits.addAll(queueLimits(view));
      }
    }
    NodeStanding standing = backing.standing();
    boolean standsBy = standing != null && channels.isEmpty();
    if (standing != null && standsBy) {
      channelSet
          .config()
          .channels()
          .forEach(config -> channels.add(standbyChannel(config, standing)));
    }
    long rate = now.rate().bitsPerSecond();
    long used = channels.stream().mapToLong(ServerStatus.Channel::bitsPerSecond).sum();
    limits.add(0, new Limit("rate", null, "b/s", used, rate));
    List<StationTable.Station> stations = at.stations.all();
    Overview overview =
        new Overview(
            "server",
            now.server(),
            backing.directory().toString(),
            now.started().toEpochMilli(),
            clock.millis(),
            now.problems(),
            warnings,
            standing != null && !standing.sending()
                ? ServerAnswers.flowElsewhere(elsewhere(standing), channels)
                : ServerAnswers.flow(channels, now.problems()),
            standsBy
                ? ServerAnswers.ASK_THE_SENDER
                : ServerAnswers.missing(channels, stations, at.unseen),
            standsBy && now.problems().isEmpty()
                ? ServerAnswers.ASK_THE_SENDER
                : ServerAnswers.fault(channels, stations, now.problems()),
            limits);
    return new ServerStatus(
        overview,
        rate,
        now.diskFreeBytes(),
        channels,
        at.stations.census(),
        stations.stream().limit(WORST_SHOWN).toList(),
        standsBy ? List.of() : at.unseen.stream().limit(UNSEEN_SHOWN).toList(),
        standing == null
            ? null
            : new ServerStatus.Cluster(standing.node(), standing.cluster().nodes()));
  }

  private static List<Limit> queueLimits(ChannelView view) {
    String name = view.config().name();
    QueuePolicy policy = view.config().policy();
    long queued = view.queue().queued().footprint();
    long retained = view.queue().sent().footprint();
    return List.of(
        new Limit("queue-size", name, "B", queued, policy.queueSize().bytes()),
        new Limit("retain-size", name, "B", retained, policy.retainSize().bytes()));
  }

  /** The other node that sends, if there is one. */
  private static @Nullable String elsewhere(NodeStanding standing) {
    return standing.cluster().sender().filter(node -> !node.equals(standing.node())).orElse(null);
  }

  /** Its queue is the cluster's. All else is known only to the node that sends. */
  private static ServerStatus.Channel standbyChannel(ChannelConfig config, NodeStanding standing) {
    ClusterView.Queue queue = standing.cluster().queue(config.name());
    return new ServerStatus.Channel(
        config.name(),
        config.destination().address().toString(),
        standing.fullChannels().contains(config.name()) ? "full" : ClusterView.STANDBY,
        0,
        queue.queued().files(),
        queue.queued().bytes(),
        0,
        queue.sent().files(),
        0,
        0,
        0,
        0,
        0,
        0,
        false);
  }

  private static ServerStatus.Channel channel(ChannelView view, ServedChannel served, long rate) {
    boolean busy = rate > BUSY_BITS_PER_SECOND || !view.queueAge().isZero();
    return new ServerStatus.Channel(
        view.config().name(),
        view.config().destination().address().toString(),
        served.channel.problem().isPresent()
            ? "blocked"
            : view.queue().paused() ? "paused" : view.full() ? "full" : busy ? "sending" : "idle",
        rate,
        view.queue().queued().files(),
        view.queue().queued().bytes(),
        view.queueAge().toMillis() / 1e3,
        view.queue().sent().files(),
        view.count(QueueCounter.FILES_SENT),
        view.count(QueueCounter.FILES_EXPIRED),
        view.count(QueueCounter.FILES_UNREADABLE),
        view.count(QueueCounter.FILES_REFUSED),
        (int) view.stations().stream().filter(StationView::active).count(),
        served.stations.census().medianLoss(),
        served.stations.alert().isPresent());
  }
}
