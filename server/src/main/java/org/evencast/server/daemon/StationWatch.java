package org.evencast.server.daemon;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.evencast.common.files.FileNames;
import org.evencast.common.host.HostClock;
import org.evencast.common.metrics.Metrics;
import org.evencast.common.net.Addresses;
import org.evencast.common.units.Shares;
import org.evencast.server.core.ChannelSender;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.core.StationView;
import org.evencast.server.settings.LossAlertConfig;
import org.evencast.server.status.LossAlert;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sums up a channel's stations, and names those held to their repair budget. Confined to the
 * janitor.
 */
final class StationWatch {
  private static final Logger LOG = LoggerFactory.getLogger(StationWatch.class);

  /** Bounds the labels in the metrics, and the lines that one look can log. */
  private static final int MOST_NAMED = 10;

  /** A station on the edge of its budget is logged again only after this long within it. */
  private static final long FORGET_NS = TimeUnit.MINUTES.toNanos(10);

  private static final int MOST_REMEMBERED = 1000;
  private static final long IDLE_LOOK_NS = TimeUnit.SECONDS.toNanos(10);

  /** How many stations there were of each kind at the last look, and what the active ones lost. */
  record Census(
      int stations,
      int limited,
      int silent,
      int notEntitled,
      double medianLoss,
      double worstLoss) {}

  final Attendance attendance;
  private final HostClock clock;
  private final Channel channel;
  private final Metrics metrics;
  private final Map<String, Long> limitedNs = new HashMap<>();
  private final Map<String, Metrics> named = new HashMap<>();
  private final LossAlert alert = new LossAlert();
  private long heard;
  private boolean expectsAny;
  private long lookedNs;
  private volatile Census census = new Census(0, 0, 0, 0, 0, 0);

  StationWatch(HostClock clock, Channel channel, Metrics metrics) {
    this.clock = clock;
    lookedNs = clock.nanos();
    this.channel = channel;
    this.metrics = metrics;
    attendance = new Attendance(channel.config().name(), metrics);
  }

  /** Any thread may ask. */
  Census census() {
    return census;
  }

  /** Why the channel's loss alert is raised, if it is. */
  Optional<String> alert() {
    return alert.reason();
  }

  /** {@code expected} are the names and addresses of the stations that should report. */
  void look(LossAlertConfig config, List<String> expected) {
    long nowNs = clock.nanos();
    long now =
        channel.packets.get(ServerCounter.NACKS) + channel.packets.get(ServerCounter.REPORTS);
    boolean anyActive = census.stations > census.silent + census.notEntitled;
    boolean mayChange = now != heard || anyActive || !expected.isEmpty() || expectsAny;
    if (!mayChange && (census.stations == 0 || nowNs - lookedNs < IDLE_LOOK_NS)) {
      return;
    }
    heard = now;
    lookedNs = nowNs;
    List<StationView> all = channel.stations();
    List<StationView> over =
        all.stream()
            .filter(StationView::limited)
            .sorted(Comparator.comparingLong(StationView::repairBytes).reversed())
            .toList();
    List<StationView> active = all.stream().filter(StationView::active).toList();
    int notEntitled = (int) all.stream().filter(station -> !station.entitled()).count();
    int silent = all.size() - active.size() - notEntitled;
    double[] losses = active.stream().mapToDouble(StationView::loss).sorted().toArray();
    double median = losses.length == 0 ? 0 : losses[losses.length / 2];
    double most = losses.length == 0 ? 0 : losses[losses.length - 1];
    census = new Census(all.size(), over.size(), silent, notEntitled, median, most);
    updateAlert(active, config, nowNs);
    attendance.logChanges(all);
    takeAttendance(expected, active, nowNs);
    limitedNs.values().removeIf(seenNs -> nowNs - seenNs > FORGET_NS);
    Set<String> worst = new HashSet<>();
    for (StationView station : over.subList(0, Math.min(over.size(), MOST_NAMED))) {
      String name =
          station.name().isEmpty()
              ? Addresses.format(station.address().getAddress())
              : station.name();
      worst.add(name);
      if (limitedNs.size() < MOST_REMEMBERED && limitedNs.put(name, nowNs) == null) {
        LOG.warn(
            "Channel {}: station {} at {} is held to its repair budget; it loses {} of the packets",
            channel.config().name(),
            FileNames.printable(name),
            Addresses.format(station.address()),
            Shares.format(station.loss()));
      }
    }
    name(worst);
  }

  void close() {
    name(Set.of());
    attendance.close();
  }

  private void takeAttendance(List<String> expected, List<StationView> active, long nowNs) {
    expectsAny = !expected.isEmpty();
    Set<String> present = new HashSet<>();
    if (expectsAny) {
      present.addAll(channel.listedNames(active));
      for (StationView station : active) {
        present.add(station.name());
        present.add(Addresses.format(station.address().getAddress()));
      }
    }
    attendance.expect(
        expected, present, expectsAny ? channel.ask(ChannelSender::patienceNs) : 0, nowNs);
  }

  private void updateAlert(List<StationView> active, LossAlertConfig config, long nowNs) {
    boolean raised = alert().isPresent();
    alert.update(active, channel.packets.get(ServerCounter.SOURCE_PACKETS), config, nowNs);
    String name = channel.config().name();
    if (!raised) {
      alert().ifPresent(reason -> LOG.warn("Channel {}: sustained loss: {}", name, reason));
    } else if (alert().isEmpty()) {
      LOG.info("Channel {}: the loss alert has ended", name);
    }
  }

  private void name(Set<String> worst) {
    for (String name : List.copyOf(named.keySet())) {
      if (!worst.contains(name)) {
        named.remove(name).withdraw();
      }
    }
    for (String name : worst) {
      if (!named.containsKey(name)) {
        Metrics station = metrics.labelled("channel", channel.config().name(), "station", name);
        station.gauge(
            "station_limited",
            "1 for each of the worst ten stations that are held to their repair budget.",
            () -> 1);
        named.put(name, station);
      }
    }
  }
}
