package org.evencast.bench.sim;

import static java.util.Objects.requireNonNull;

import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.HdrHistogram.Histogram;
import org.evencast.bench.sim.SimStation.Arrival;
import org.evencast.bench.simhost.Damage;
import org.evencast.bench.simhost.Events;
import org.evencast.common.units.Rate;
import org.evencast.common.util.BufferPool;
import org.evencast.common.util.Buffers;
import org.evencast.common.util.Ranges;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.core.StationView;
import org.evencast.wire.Checksum;
import org.evencast.wire.Nack;
import org.evencast.wire.Norm;
import org.evencast.wire.Packet;
import org.evencast.wire.PathReading;
import org.evencast.wire.Report;
import org.evencast.wire.Request;
import org.evencast.wire.WireException;

/**
 * One run, and its results. Time moves in slices no longer than the path's delay, so the server and
 * then each station can live through a slice alone, which is what makes thousands affordable.
 */
final class Simulation {
  /** Files begin after the stations have been heard, as in a service that is already running. */
  static final long START_NS = 4_000_000_000L;

  static final long TICK_NS = 100_000_000;

  private static final long SECOND_NS = 1_000_000_000;
  private static final long MAX_DRAIN_NS = 120 * SECOND_NS;
  private static final long LONGEST_SLICE_NS = 10_000_000;
  private static final int SIZING_FILES = 1000;
  private static final int WAITING_FILES = 20;
  private static final InetSocketAddress NAT = new InetSocketAddress("198.51.100.2", 50_000);

  final SimServer server;

  /** All stations; a bad one is last. */
  final List<SimStation> stations = new ArrayList<>();

  /** From queue to delivery at the good stations, in microseconds. */
  final Histogram latencyUs = new Histogram(3);

  /** Source and parity packets that the outage took. */
  long packetsInOutage;

  /** The most NACKs and reports that stations sent in one second. */
  long peakFeedback;

  /** The NACKs and reports, and their bytes without UDP and IP, while files were offered. */
  long feedbackDatagrams;

  long feedbackBytes;

  /** The stations that the server had limited when the last file was offered. */
  List<String> limited = List.of();

  long damagedNacks;

  /** What had moved at each {@link #TICK_NS} from the first file on. */
  final List<Totals> totals = new ArrayList<>();

  /**
   * Bytes so far.
   *
   * @param written those of files, at the first station
   */
  record Totals(long sent, long written, long tcp) {}

  private final Scenario scenario;
  private final SplittableRandom damage;
  private final Events events = new Events();
  private final ArrayDeque<Arrival> air = new ArrayDeque<>();
  private final CRC32C trace = new CRC32C();
  private final long delayNs;
  private final Bottleneck bottleneck;
  private final TcpFlow tcp;
  private long feedback;
  private long jitterNs;

  private Simulation(Scenario scenario) {
    this.scenario = scenario;
    damage = new SplittableRandom(scenario.seed);
    delayNs = Math.max(500_000, scenario.roundTrip.toNanos() / 2);
    server = new SimServer(scenario, events, this::transmit);
    bottleneck = new Bottleneck(scenario.bottleneck, scenario.queue);
    tcp = new TcpFlow(events, bottleneck, 2 * delayNs, new SplittableRandom(scenario.seed));
    SplittableRandom random = new SplittableRandom(scenario.seed);
    Buffers buffers = scenario.payload ? new BufferPool(16 << 20) : Payload.hollow();
    for (int i = 0; i < scenario.stations; i++) {
      int index = i;
      boolean bad = scenario.hasBadStation() && i == scenario.stations - 1;
      stations.add(
          new SimStation(
              i + 1,
              scenario,
              bad && scenario.badLoss > 0 ? scenario.badLoss : scenario.loss,
              buffers,
              random.split(),
              (nack, atNs) -> sendUp(bad && scenario.lies ? falsify(nack) : nack, atNs),
              object -> onDelivery(stations.get(index), object, bad)));
    }
  }

  private void onDelivery(SimStation station, long object, boolean bad) {
    long latencyNs = station.nowNs - server.queuedNs(object);
    if (!bad) {
      latencyUs.recordValue(latencyNs / 1000);
    }
    if (station.journal != null) {
      station.journal.delivered(object, server.size(object), latencyNs, station.nowNs);
    }
  }

  /** Whether the server has a receipt, and totals, for all that each station has got. */
  boolean hasAllReceipts() {
    SimAccounts accounts = requireNonNull(server.accounts);
    return IntStream.range(0, stations.size())
        .allMatch(
            i -> {
              SimAccounts.Account account = accounts.of(i + 1);
              Ranges delivered = stations.get(i).delivered.copy();
              long files = delivered.count();
              delivered.add(
                  scenario.firstObject - scenario.unreported.toSeconds(), scenario.firstObject);
              return Arrays.equals(account.delivered.edges(), delivered.edges())
                  && account.deliveredInTotals == files;
            });
  }

  static Simulation run(Scenario scenario) {
    Simulation simulation = new Simulation(scenario);
    try {
      simulation.play();
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError("seed " + scenario.seed + ": " + e, e);
    }
    return simulation;
  }

  /** A checksum of every packet in both directions, with its time. */
  long trace() {
    return trace.getValue();
  }

  List<SimStation> goodStations() {
    return stations.subList(0, stations.size() - (scenario.hasBadStation() ? 1 : 0));
  }

  /** The share of the files that reached the good stations. */
  double delivered() {
    long count = goodStations().stream().mapToLong(station -> station.delivered.count()).sum();
    return (double) count / goodStations().size() / server.offered();
  }

  long count(ServerCounter counter) {
    return server.counters.get(counter);
  }

  double packetsPerSourcePacket() {
    return (double) count(ServerCounter.PACKETS) / count(ServerCounter.SOURCE_PACKETS);
  }

  /** The rate at which one of the totals grew between two times, in seconds from the first file. */
  double megabits(ToLongFunction<Totals> figure, double from, double to) {
    long bytes = figure.applyAsLong(totalsAt(to)) - figure.applyAsLong(totalsAt(from));
    return bytes * 8 / 1e6 / (to - from);
  }

  private Totals totalsAt(double seconds) {
    return totals.get((int) Math.round(seconds * SECOND_NS / TICK_NS));
  }

  private void play() {
    long endNs = START_NS + scenario.duration.toNanos();
    if (scenario.saturated) {
      Iterator<WorkloadFile> files = scenario.workload.apply(scenario.seed);
      events.at(START_NS, () -> keepFull(files, endNs));
    } else {
      offerFiles(endNs);
    }
    for (long atNs = START_NS; atNs <= endNs; atNs += TICK_NS) {
      events.at(
          atNs,
          () ->
              totals.add(
                  new Totals(count(ServerCounter.BYTES), stations.get(0).writtenBytes, tcp.bytes)));
    }
    scenario.bottleneckChanges.forEach(
        (after, rate) ->
            events.at(START_NS + after.toNanos(), () -> bottleneck.setRate(rate, events.now())));
    events.at(START_NS + scenario.tcpAt.toNanos(), tcp::send);
    for (long atNs = START_NS; scenario.flood && atNs < endNs; atNs += 1_000_000) {
      events.at(atNs, this::flood);
    }
    events.at(endNs, this::noteLimited);
    long sliceNs = Math.min(delayNs, LONGEST_SLICE_NS);
    List<Arrival> arrivals = new ArrayList<>();
    for (long nowNs = sliceNs; nowNs < endNs + MAX_DRAIN_NS; nowNs += sliceNs) {
      if (!scenario.jitter.isZero() && nowNs % LONGEST_SLICE_NS < sliceNs) {
        jitterNs = damage.nextLong(scenario.jitter.toNanos());
      }
      events.runUntil(nowNs);
      arrivals.clear();
      while (!air.isEmpty() && air.element().atNs() <= nowNs) {
        arrivals.add(air.remove());
      }
      for (SimStation station : stations) {
        station.run(arrivals, nowNs);
      }
      if (nowNs % SECOND_NS < sliceNs) {
        peakFeedback = Math.max(peakFeedback, feedback);
        feedback = 0;
        if (nowNs > endNs && isOver()) {
          return;
        }
      }
    }
  }

  private boolean isOver() {
    return server.hasPassedAll()
        && (!scenario.receipts || hasAllReceipts())
        && goodStations().stream().allMatch(station -> station.ended() == server.offered());
  }

  private void keepFull(Iterator<WorkloadFile> files, long endNs) {
    while (server.waiting() < WAITING_FILES) {
      server.offer(files.next());
    }
    if (events.now() + TICK_NS / 10 < endNs) {
      events.after(TICK_NS / 10, () -> keepFull(files, endNs));
    }
  }

  private void offerFiles(long endNs) {
    Iterator<WorkloadFile> files = scenario.workload.apply(scenario.seed);
    double bytes = 0;
    for (int i = 0; i < SIZING_FILES; i++) {
      long size = files.next().size();
      long packets = Math.max(1, (size + SimServer.SEGMENT - 1) / SimServer.SEGMENT);
      bytes += size + packets * (Norm.DATA_HEADER + Checksum.BYTES + SimServer.OVERHEAD);
    }
    double gapNs = bytes / SIZING_FILES * 8e9 / (scenario.load * scenario.rate.bitsPerSecond());
    Iterator<WorkloadFile> offered = scenario.workload.apply(scenario.seed);
    for (double atNs = START_NS; atNs < endNs; atNs += gapNs) {
      events.at((long) atNs, () -> server.offer(offered.next()));
    }
  }

  private void transmit(byte[] datagram) {
    record(datagram, events.now());
    Packet packet = new Packet();
    try {
      packet.parse(datagram, 0, datagram.length);
    } catch (WireException e) {
      throw new AssertionError("the server sent a malformed packet", e);
    }
    if (SimPath.isInOutage(scenario, events.now() + delayNs)) {
      packetsInOutage += packet.kind() == Packet.Kind.DATA ? 1 : 0;
      return;
    }
    long passedNs =
        scenario.bottleneck.equals(Rate.ZERO)
            ? events.now()
            : bottleneck.pass(datagram.length + SimServer.OVERHEAD, events.now());
    if (passedNs == Bottleneck.DROPPED) {
      return;
    }
    for (int i = 0; i < scenario.damagedCopies && events.now() >= START_NS; i++) {
      transmitDamaged(datagram);
    }
    long latestNs = air.isEmpty() ? 0 : air.getLast().atNs();
    if (damage.nextDouble() < scenario.damage) {
      transmitDamaged(datagram);
    } else {
      air.add(new Arrival(packet, Math.max(latestNs, passedNs + delayNs + jitterNs)));
    }
  }

  private void transmitDamaged(byte[] datagram) {
    byte[] damaged = Damage.to(datagram, damage);
    Packet packet = new Packet();
    try {
      packet.parse(damaged, 0, damaged.length);
      air.add(new Arrival(packet, events.now() + delayNs));
    } catch (WireException e) {
      // Every station drops it.
    }
  }

  private void sendUp(byte[] nack, long sentNs) {
    feedback++;
    if (sentNs >= START_NS && sentNs < START_NS + scenario.duration.toNanos()) {
      feedbackDatagrams++;
      feedbackBytes += nack.length;
    }
    record(nack, sentNs);
    boolean damaged = damage.nextDouble() < scenario.damage;
    damagedNacks += damaged ? 1 : 0;
    byte[] arriving = damaged ? Damage.to(nack, damage) : nack;
    events.at(sentNs + delayNs, () -> server.onDatagram(arriving, NAT));
  }

  /** Makes a report say that a hundredth of the packets arrive, ever later, at a full station. */
  private static byte[] falsify(byte[] datagram) {
    try {
      Nack nack = Nack.decode(datagram, 0, datagram.length);
      Report truth = requireNonNull(nack.report());
      PathReading real = requireNonNull(truth.reading());
      PathReading lie =
          new PathReading(real.heartbeatUs(), real.packets() / 100, real.heartbeatUs(), 1 << 30, 1);
      Report report = new Report(truth.name(), 990_000, truth.packets(), 0, 0, 0, lie, 0);
      return new Nack(
              nack.station(),
              nack.sourceId(),
              nack.instanceId(),
              nack.echoUs(),
              nack.epoch(),
              report,
              nack.requests())
          .encode(0, Norm.FEC_SMALL_BLOCK);
    } catch (WireException e) {
      throw new AssertionError("a station sent a malformed NACK", e);
    }
  }

  /** Asks for the latest objects whole, as if none of them had arrived. */
  private void flood() {
    long last = scenario.firstObject + server.offered();
    Nack nack =
        new Nack(
            scenario.stations,
            SimServer.STREAM.sourceId(),
            0,
            0,
            SimServer.STREAM.epoch(),
            new Report("station-" + scenario.stations, 0, 0, 0, 0, 0),
            List.of(Request.objects(Math.max(0, last - 200), last)));
    server.onDatagram(nack.encode(0, Norm.FEC_SMALL_BLOCK), NAT);
  }

  private void noteLimited() {
    limited =
        server.stations().stream().filter(StationView::limited).map(StationView::name).toList();
  }

  private void record(byte[] datagram, long atNs) {
    trace.update(datagram, 0, scenario.payload ? datagram.length : Math.min(56, datagram.length));
    trace.update(Long.hashCode(atNs / 1000));
  }
}
