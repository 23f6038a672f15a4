package org.evencast.bench.speed;

import static org.evencast.bench.lab.LabException.attempt;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.evencast.bench.cases.Case;
import org.evencast.bench.cases.Offer;
import org.evencast.bench.lab.Capture;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Installation;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Network;
import org.evencast.bench.lab.Nic;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.common.units.Rate;
import org.evencast.probe.flow.Flow;
import org.evencast.probe.report.Plots;
import org.evencast.probe.workload.StandardWorkload;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Repeats the trial of 2011: the standard workload on several groups to two sites, with and without
 * a 300 Mb/s limiter before each. Every row has daemons that have just started.
 */
@Command(name = "trial", description = "The 2011 trial: two sites, with and without a limiter.")
public final class TrialCase extends Case {
  private static final List<String> CHANNELS = List.of("a", "b", "c", "d");
  private static final Rate LIMIT = Rate.parse("300 Mb/s");
  private static final int BUCKET_BYTES = 32_768;
  private static final Rate CONTROL_RATE = Rate.parse("120 Mb/s");
  private static final double DECK_BYTES = 32e6;

  @Option(names = "--open", split = ",", description = "The rates with no limiter.")
  List<Rate> open = Stream.of("8M", "50M", "120M", "240M", "640M").map(Rate::parse).toList();

  @Option(names = "--limited", split = ",", description = "The rates behind the limiter.")
  List<Rate> limited = Stream.of("8M", "50M", "120M", "240M", "285M").map(Rate::parse).toList();

  @Option(
      names = "--nack",
      arity = "1",
      split = ",",
      description = "Whether the sites have a return path.")
  List<Boolean> returnPaths = List.of(true, false);

  @Option(names = "--duration", description = "Of a row, which has a hundred files at least.")
  Duration duration = Duration.ofSeconds(8);

  @Option(names = "--plot", description = "Where the plot of the two flows goes.")
  Path plot = Installation.projectRoot().resolve("bench/target/plots/trial.svg");

  private int rows;

  @Override
  protected void run(Lab lab, Findings findings) {
    for (boolean nack : returnPaths) {
      open.forEach(rate -> row(lab, rate, false, nack, findings));
      limited.forEach(rate -> row(lab, rate, true, nack, findings));
    }
    control(lab, findings);
  }

  private void row(Lab lab, Rate rate, boolean limit, boolean nack, Findings findings) {
    Network network = lab.newNetwork();
    Daemon server = Daemon.server(lab.host("hub" + ++rows, network), "rate = '" + rate + "'");
    CHANNELS.forEach(server::channel);
    server.host().eth0().offload(!limit); // The limiter must see single packets.
    server.launch();
    List<Daemon> sites =
        Stream.of("east", "west")
            .map(name -> Daemon.client(lab.host(name + rows, network), "nack = " + nack).launch())
            .toList();
    List<Nic.Fault> limiters =
        sites.stream().filter(unused -> limit).map(site -> limit(site.host())).toList();
    server.awaitReady();
    for (Daemon site : sites) {
      String last = "evencast_client_packets_total{channel=\"" + CHANNELS.get(CHANNELS.size() - 1);
      site.awaitReady();
      lab.await("the joins", () -> site.get("/metrics").contains(last));
    }
    long unheardBefore = unheard(server, sites);
    double sentBefore = server.metric("packets_total");

    double decks = rate.bytesPerSecond() * duration.toSeconds() * 0.8 / DECK_BYTES;
    int count = StandardWorkload.DECK * (int) Math.max(1, Math.round(decks));
    List<WorkloadFile> files = StandardWorkload.first(count, rows);
    Offer.start(server, CHANNELS, files, rate, nack ? 1 : 1.06).join();
    long intact = 0;
    for (Daemon site : sites) {
      lab.await("a ledger", () -> site.metric("files_total") >= count);
      for (int i = 0; i < CHANNELS.size(); i++) {
        intact += Trees.intact(turnsOf(files, i), site.incoming(CHANNELS.get(i)));
      }
    }

    long unheard = unheard(server, sites) - unheardBefore;
    long sent = (long) (server.metric("packets_total") - sentBefore);
    long drops = limiters.stream().mapToLong(Nic.Fault::dropped).sum();
    long due = (long) sites.size() * count;
    findings.check(
        rate + (limit ? ", limiter" : "") + (nack ? ", NACKs" : ", one-way"),
        "%d of %d files, %d of %d packets, %d drops"
            .formatted(intact, due, sites.size() * sent - unheard, sites.size() * sent, drops),
        "all, and no drop",
        intact == due && unheard == 0 && drops == 0);
    Stream.concat(Stream.of(server), sites.stream()).forEach(Daemon::remove);
  }

  private static List<WorkloadFile> turnsOf(List<WorkloadFile> files, int channel) {
    return IntStream.range(0, files.size())
        .filter(i -> i % CHANNELS.size() == channel)
        .mapToObj(files::get)
        .toList();
  }

  /** The server's count of packets less each site's, summed, at a moment between heartbeats. */
  private static long unheard(Daemon server, List<Daemon> sites) {
    long[] sum = new long[1];
    for (Daemon site : sites) {
      server
          .host()
          .lab()
          .await(
              "a quiet moment",
              () -> {
                double sent = server.metric("packets_total");
                double heard = site.metric("packets_total");
                boolean quiet = server.metric("packets_total") == sent;
                sum[0] += quiet ? (long) (sent - heard) : 0;
                return quiet;
              });
    }
    return sum[0];
  }

  /** Puts the same rate through the limiter in bursts and evenly, and plots both as they leave. */
  private void control(Lab lab, Findings findings) {
    Network network = lab.newNetwork();
    Host hub = lab.host("control-hub", network);
    Nic.Fault limiter = limit(lab.host("control-site", network));
    Map<String, double[]> loads = new LinkedHashMap<>();

    Daemon server = Daemon.server(hub, "rate = '" + CONTROL_RATE + "'").channel(CHANNEL).start();
    Capture even = hub.eth0().capture("udp and greater 900");
    server.submit(CHANNEL, List.of(new WorkloadFile("bulk", 45_000_000)));
    lab.await("the file", () -> server.metric("files_sent_total") == 1);
    server.job().stop();
    loads.put("Evencast", load(even.flow()));
    long before = limiter.dropped();
    findings.equal("control: Evencast at " + CONTROL_RATE + ", drops", before, 0L);

    Capture bursts = hub.eth0().capture("udp and greater 900");
    String command = "probe send --to 239.255.99.1:6000 --interface eth0 --burst 20ms --time 3s";
    List<Object> words = new ArrayList<>(List.of(command.split(" ")));
    words.addAll(List.of("--rate", CONTROL_RATE));
    hub.evencast(words.toArray()).awaitSuccess();
    Flow flow = bursts.flow();
    loads.put("20 ms bursts", load(flow));
    double percent = 100.0 * (limiter.dropped() - before) / flow.packets();
    findings.check("control: bursts every 20 ms, % dropped", percent, "some", percent > 0);
    attempt(
        () -> {
          new Plots()
              .addSeries("Mb/s in each of 200 ms, both at " + CONTROL_RATE, loads)
              .save(plot);
          return plot;
        });
  }

  /** The last whole second's start, by when a JVM is warm. */
  private static double[] load(Flow flow) {
    long[] bytes = flow.bytesPerInterval(1_000_000);
    return Arrays.stream(bytes)
        .skip(Math.max(0, bytes.length - 1_000))
        .limit(200)
        .mapToDouble(b -> b * 8e-3)
        .toArray();
  }

  private static Nic.Fault limit(Host site) {
    return site.eth0().limit(LIMIT, BUCKET_BYTES);
  }
}
