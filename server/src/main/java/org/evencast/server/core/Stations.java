package org.evencast.server.core;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.evencast.server.adapt.Audience;
import org.evencast.server.adapt.Beat;
import org.evencast.server.adapt.Loop;
import org.evencast.server.adapt.Poll;
import org.evencast.wire.Heartbeat;
import org.evencast.wire.Nack;
import org.evencast.wire.PathReading;
import org.jspecify.annotations.Nullable;

/** The stations that a channel hears from, and what their reports mean for the channel. */
final class Stations {
  static final int MAX_STATIONS = 20_000;

  private static final long DEFAULT_ROUND_TRIP_NS = 100_000_000;
  private static final long MAX_ROUND_TRIP_NS = 5_000_000_000L;
  private static final long FORGET_NS = 600_000_000_000L;

  /** Reports from all stations of all channels together. */
  private static final int REPORTS_PER_SECOND = 300;

  /** The same while a busy channel's reports steer the rate. */
  private static final int STEERING_REPORTS_PER_SECOND = 1000;

  /** Heartbeats of a busy channel over more than the longest round trip. */
  private static final int REMEMBERED_BEATS = 128;

  /** A station's least share of the rate for repairs that only it wants, however many there are. */
  private static final double MIN_BUDGET_SHARE = 0.02;

  /** Together the stations may claim this much of the link at once: enough for a common outage. */
  private static final double COMMON_BURST_SECONDS = 6;

  private static final double MIN_BURST_SECONDS = 0.1;

  /** Parity serves this share of the stations; the rest ask, within their budgets. */
  private static final double SERVED_SHARE = 0.9;

  /** An outlier loses this much more than twice the median, over at least that many packets. */
  private static final double OUTLIER_MARGIN = 0.08;

  private static final int LEAST_SAMPLE = 100;

  /** Stations behind one NAT share an address, and may change ports. */
  private record Key(int id, InetAddress host) {}

  private final Map<Key, HeardStation> stations = new LinkedHashMap<>(16, 0.75f, true);
  private final List<Integer> limited = new ArrayList<>();
  private final ArrayDeque<Beat> beats = new ArrayDeque<>();
  private final LinkBudget budget;
  private final ParityPolicy policy;
  private double bytesPerSecond;
  private int active;
  private int limitedCursor;
  private int leastReportIntervalMs = 1000;
  private long roundTripNs = DEFAULT_ROUND_TRIP_NS;
  private long reviewedNs;
  private long reviewedBytes;

  Stations(LinkBudget budget, ParityPolicy policy, long nowNs) {
    this.budget = budget;
    this.policy = policy;
    reviewedNs = nowNs;
  }

  void setRate(double channelBytesPerSecond) {
    bytesPerSecond = channelBytesPerSecond;
  }

  /** Records a NACK or report. Returns its station, or null if there is no room for another. */
  @Nullable HeardStation hear(Nack nack, InetSocketAddress from, long nowNs) {
    Key key = new Key(nack.station(), from.getAddress());
    HeardStation station = stations.get(key);
    boolean fresh = station == null;
    if (station == null) {
      if (stations.size() == MAX_STATIONS && !forgetOldest(nowNs)) {
        return null;
      }
      active++;
      station = new HeardStation(nack.station(), from, burstBytes(), nowNs);
      stations.put(key, station);
    }
    station.address = from;
    station.heardNs = nowNs;
    if (nack.report() != null) {
      station.report = nack.report();
    }
    long sampleNs = (budget.clockUs(nowNs) - nack.echoUs()) * 1000;
    if (nack.echoUs() != 0 && sampleNs >= 0 && sampleNs < MAX_ROUND_TRIP_NS) {
      station.roundTripNs = fresh ? sampleNs : (3 * station.roundTripNs + sampleNs) / 4;
      if (nack.report() != null && nack.report().reading() != null) {
        follow(station, nack.report().reading(), sampleNs, nowNs);
      }
    }
    if (fresh) {
      setBudget(station, 0, nowNs);
    }
    return station;
  }

  /** A heartbeat is leaving. Readings of it are taken only if the rate adapts. */
  void onBeat(Beat beat) {
    beats.addFirst(beat);
    while (beats.size() > (budget.link.adapts() ? REMEMBERED_BEATS : 0)) {
      beats.removeLast();
    }
  }

  /** Adds the stations to a poll. Returns how many there are. */
  int vote(Poll poll) {
    stations.forEach(
        (key, station) -> {
          if (!station.dismissed) {
            poll.add(key.id, key.host, station.rate);
          }
        });
    return stations.size();
  }

  void dismiss(StationView view) {
    HeardStation station = stations.get(new Key(view.id(), view.address().getAddress()));
    if (station != null) {
      station.dismissed = true;
    }
  }

  int active() {
    return active;
  }

  long roundTripNs() {
    return roundTripNs;
  }

  int reportIntervalMs() {
    long reports = (long) active * budget.channels;
    boolean steering = !beats.isEmpty() && beats.getFirst().busy();
    int leastMs = steering ? Heartbeat.SHORTEST_REPORT_INTERVAL_MS : leastReportIntervalMs;
    int perSecond = steering ? STEERING_REPORTS_PER_SECOND : REPORTS_PER_SECOND;
    return (int) Math.min(60_000, Math.max(leastMs, reports * 1000 / perSecond));
  }

  void hurryReports() {
    leastReportIntervalMs = Heartbeat.SHORTEST_REPORT_INTERVAL_MS;
  }

  /** The next few limited stations, in turn, for a heartbeat. */
  List<Integer> someLimited() {
    List<Integer> some = new ArrayList<>();
    while (some.size() < Math.min(limited.size(), Heartbeat.MAX_LIMITED)) {
      limitedCursor = (limitedCursor + 1) % limited.size();
      some.add(limited.get(limitedCursor));
    }
    return some;
  }

  List<StationView> views(long nowNs) {
    return stations.values().stream()
        .map(station -> station.view(nowNs, isActive(station, nowNs)))
        .toList();
  }

  /** About once a second: sets budgets, finds the outliers, and has parity follow the rest. */
  void review(long bytesPassed, long nowNs) {
    if (nowNs - reviewedNs < 1_000_000_000) {
      return;
    }
    double traffic = (bytesPassed - reviewedBytes) * 1e9 / (nowNs - reviewedNs);
    reviewedNs = nowNs;
    reviewedBytes = bytesPassed;
    stations.values().removeIf(station -> nowNs - station.heardNs > FORGET_NS);
    List<HeardStation> heard = new ArrayList<>(stations.values());
    heard.removeIf(station -> !isActive(station, nowNs));
    active = heard.size();
    double median = quantile(heard.stream().mapToDouble(HeardStation::loss).toArray(), 0.5);
    limited.clear();
    for (HeardStation station : heard) {
      boolean measured = station.report != null && station.report.packets() >= LEAST_SAMPLE;
      boolean outlier = measured && station.loss() > 2 * median + OUTLIER_MARGIN;
      station.review(outlier && !servesEveryone(), active == 1 || servesEveryone());
      setBudget(station, traffic, nowNs);
      if (station.isLimited()) {
        limited.add(station.id);
      }
    }
    heard.removeIf(HeardStation::isLimited);
    double[] trips = heard.stream().mapToDouble(s -> s.roundTripNs).filter(t -> t > 0).toArray();
    roundTripNs = trips.length == 0 ? DEFAULT_ROUND_TRIP_NS : (long) quantile(trips, SERVED_SHARE);
    double[] losses =
        heard.stream()
            .filter(s -> s.report != null)
            .mapToDouble(HeardStation::lossToCover)
            .toArray();
    policy.follow(losses.length, quantile(losses, SERVED_SHARE));
  }

  private void follow(HeardStation station, PathReading reading, long tripNs, long nowNs) {
    for (Beat beat : beats) {
      if (beat.clockUs() == reading.heartbeatUs()) {
        Loop loop =
            new Loop(
                tripNs / 1e9,
                reportIntervalMs() / 1e3,
                budget.bytesPerSecond,
                budget.link.bytesPerSecond());
        budget.hasNewReadings |= station.rate.hear(beat, reading, loop, budget.clockUs(nowNs));
        return;
      }
    }
  }

  private boolean servesEveryone() {
    return budget.link.audience() == Audience.EVERYONE;
  }

  private void setBudget(HeardStation station, double traffic, long nowNs) {
    double share = Math.max(MIN_BUDGET_SHARE, budget.link.repairShare() / Math.max(1, active));
    double rate = (servesEveryone() ? 1 : share) * bytesPerSecond;
    double burst = burstBytes();
    if (station.isLimited() && share == MIN_BUDGET_SHARE) {
      // With many stations the least share is still too much on a quiet channel, so a limited
      // station's budget also follows the channel's traffic.
      rate = Math.min(rate, 0.05 * traffic + 0.002 * bytesPerSecond);
    }
    Long cap = budget.stationCaps.get(station.name());
    if (cap == null && !budget.stationCaps.isEmpty()) {
      cap = budget.stationCaps.get(station.address.getAddress().getHostAddress());
    }
    if (cap != null) {
      rate = Math.min(rate, cap / 8.0);
    }
    station.setBudget(rate, cap != null || station.isLimited() ? rate : burst, nowNs);
  }

  private double burstBytes() {
    return bytesPerSecond * Math.max(MIN_BURST_SECONDS, COMMON_BURST_SECONDS / Math.max(1, active));
  }

  private boolean isActive(HeardStation station, long nowNs) {
    return nowNs - station.heardNs < patienceNs();
  }

  long patienceNs() {
    return (5000L + 4L * reportIntervalMs()) * 1_000_000;
  }

  private boolean forgetOldest(long nowNs) {
    Map.Entry<Key, HeardStation> oldest = stations.entrySet().iterator().next();
    // A station that was heard only once may be a forged one, so it gives way to a new one.
    boolean expendable = !isActive(oldest.getValue(), nowNs) || oldest.getValue().nacks <= 1;
    if (expendable) {
      stations.remove(oldest.getKey());
      active = Math.min(active, MAX_STATIONS - 1);
    }
    return expendable;
  }

  private static double quantile(double[] values, double share) {
    Arrays.sort(values);
    return values.length == 0 ? 0 : values[(int) (share * (values.length - 1))];
  }
}
