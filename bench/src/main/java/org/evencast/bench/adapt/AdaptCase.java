package org.evencast.bench.adapt;

import static org.evencast.bench.adapt.AdaptingLink.BOTTLENECK;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.evencast.bench.cases.Case;
import org.evencast.bench.cases.Flood;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.LabException;
import org.evencast.bench.report.Findings;
import org.evencast.bench.report.Samples;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Confirms with real daemons and queues what {@code simulate-adapt} shows. */
@Command(name = "adapt", description = "The rate finds a bottleneck, and shares it with TCP.")
public final class AdaptCase extends Case {
  /** A group of targets. */
  public enum Part {
    BOTTLENECK,
    OPEN,
    LOSSY,
    TCP
  }

  private static final Pattern RECEIVED = Pattern.compile("([\\d.]+) Mbits/sec\\s+receiver");

  @Parameters(paramLabel = "PART", description = "Of: ${COMPLETION-CANDIDATES}.")
  List<Part> parts = List.of(Part.values());

  @Option(names = "--queue", description = "How long the bottleneck's full queue takes to drain.")
  List<Duration> queues = List.of(Duration.ofMillis(5), Duration.ofMillis(250));

  @Option(names = "--tcp", description = "The TCP flow's congestion control.")
  List<String> algorithms = List.of("cubic", "bbr");

  @Option(names = "--fixed", description = "The fixed rates that the open link is tried at.")
  List<Rate> fixedRates =
      List.of(
          Rate.parse("2G"),
          Rate.parse("3G"),
          Rate.parse("4G"),
          Rate.parse("5G"),
          Rate.parse("10G"));

  @Option(names = "--seconds", description = "How long a run with loss or TCP lasts.")
  int seconds = 30;

  private int links;

  @Override
  protected void run(Lab lab, Findings findings) {
    for (Part part : parts) {
      switch (part) {
        case BOTTLENECK -> queues.forEach(queue -> findAndFollow(lab, queue, findings));
        case OPEN -> open(lab, findings);
        case LOSSY ->
            findings.atLeast(
                "1% loss at 600 ms: speed, % of that with no loss",
                100 * farAway(lab, 0) / farAway(lab, 0.01), 80);
        case TCP -> {
          for (Duration queue : queues) {
            for (String algorithm : algorithms) {
              besideTcp(lab, queue, algorithm, true, findings);
              besideTcp(lab, queue, algorithm, false, findings);
            }
          }
        }
      }
    }
  }

  private void findAndFollow(Lab lab, Duration queue, Findings findings) {
    String what = "a queue of " + queue.toMillis() + " ms: ";
    try (AdaptingLink link = link(lab, queue, Duration.ZERO)) {
      link.offer(16);
      findings.atLeast(what + "Mb/s of 100 in the third second", link.megabits(2, 3), 85);
      findings.atLeast(what + "Mb/s in the next three", link.megabits(3, 6), 85);
      link.narrowTo(new Rate(BOTTLENECK.bitsPerSecond() / 2));
      findings.atLeast(what + "Mb/s of 50, 3 s after a halving", link.megabits(9, 12), 42.5);
      link.narrowTo(BOTTLENECK);
      findings.atLeast(what + "Mb/s of 100, 3 s after a doubling", link.megabits(15, 18), 85);
      link.finish();
      findings.atMost(
          what + "wire bytes per byte, over all of that", link.wireBytesPerByte(), 1.15);
    }
  }

  /** Returns the seconds that the files took. */
  private double farAway(Lab lab, double loss) {
    try (AdaptingLink link = link(lab, Duration.ofMillis(100), Duration.ofMillis(600))) {
      link.station.host().eth0().lose(loss);
      link.offer(seconds);
      return link.finish();
    }
  }

  private void besideTcp(
      Lab lab, Duration queue, String algorithm, boolean tcpFirst, Findings findings) {
    int leadSeconds = 4;
    try (AdaptingLink link = link(lab, queue, Duration.ZERO)) {
      link.station
          .host()
          .start("iperf3", "--server", "--one-off", "--forceflush")
          .awaitLine("listening");
      if (!tcpFirst) {
        link.offer(seconds + leadSeconds);
        link.waitUntil(leadSeconds);
      }
      // A network card's batches would reach the queue as bursts that no real path has.
      link.server.host().run("ethtool -K eth0 tso off gso off");
      Job tcp =
          link.server
              .host()
              .start(
                  "iperf3",
                  "--client",
                  link.station.host().eth0().ipv4(),
                  "--congestion",
                  algorithm,
                  "--format",
                  "m",
                  "--omit",
                  leadSeconds + (tcpFirst ? leadSeconds : 0),
                  "--time",
                  seconds);
      if (tcpFirst) {
        Lab.pause(Duration.ofSeconds(leadSeconds));
        link.offer(seconds + leadSeconds);
      }
      double from = tcpFirst ? leadSeconds : 2 * leadSeconds;
      double both = link.megabits(from, from + seconds);
      Matcher received = RECEIVED.matcher(tcp.awaitSuccess());
      if (!received.find()) {
        throw new LabException("iperf3 gave no result: " + tcp);
      }
      double theirs = Double.parseDouble(received.group(1)) * 1514 / 1448;
      String what =
          "a queue of %d ms, %s %s: "
              .formatted(queue.toMillis(), algorithm, tcpFirst ? "first" : "second");
      findings.atLeast(what + "TCP's Mb/s of 100", theirs, 25);
      findings.atLeast(what + "Evencast's", both - theirs, 25);
    }
  }

  /** Each rate gets three rounds in turn, after one that warms the daemons up. */
  private void open(Lab lab, Findings findings) {
    List<String> settings = new ArrayList<>(List.of("adapt = true\nrate = '20 Gb/s'"));
    fixedRates.forEach(rate -> settings.add("rate = '" + rate + "'"));
    double best = 0;
    double adapted = 0;
    for (String setting : settings) {
      Daemon server =
          Daemon.server(lab.host("open-hub" + links), setting)
              .channel(CHANNEL, "retain-size = '1 GB'");
      Daemon station = Daemon.client(lab.host("open-site" + links++));
      server.host().eth0().offload(true);
      station.start();
      server.start();
      double[] speeds = new double[4];
      for (int round = 0; round < speeds.length; round++) {
        List<WorkloadFile> files = Flood.files(round + "-", 15, 100_000_000);
        speeds[round] = 15 * 800 / Flood.deliver(server, station, files);
      }
      double speed = Samples.median(Arrays.stream(speeds).skip(1));
      boolean adapts = setting.startsWith("adapt");
      findings.note("no bottleneck, " + (adapts ? "adapting" : setting) + ": Mb/s", speed);
      adapted = adapts ? speed : adapted;
      best = adapts ? best : Math.max(best, speed);
      server.remove();
      station.remove();
    }
    findings.atLeast("no bottleneck: % of the best fixed rate", 100 * adapted / best, 90);
  }

  private AdaptingLink link(Lab lab, Duration queue, Duration roundTrip) {
    return new AdaptingLink(lab, "link" + links++, queue, roundTrip);
  }
}
