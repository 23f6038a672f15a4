package org.evencast.bench.speed;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.evencast.bench.cases.Case;
import org.evencast.bench.cases.Offer;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.bench.report.Samples;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.StandardWorkload;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs the standard workload twice, to warm up and to measure, and then leaves both ends idle. */
@Command(name = "footprint", description = "Memory and allocation under load, and CPU when idle.")
public final class FootprintCase extends Case {
  private static final Rate RATE = Rate.parse("300 Mb/s");

  /** The packet loop's line in a thread dump. */
  private static final Pattern LOOP =
      Pattern.compile("(?m)^\"packets-\\d.* allocated=(\\d+)([BKMG])");

  @Option(names = "--files", description = "The files of each run; a hundred hold about 32 MB.")
  int count = 1_000;

  @Option(
      names = "--rest",
      description = "The idle time before the rounds, in which what runs each second is compiled.")
  Duration rest = Duration.ofMinutes(5);

  @Option(names = "--idle", description = "How long each round lasts.")
  Duration idle = Duration.ofSeconds(30);

  @Option(names = "--rounds", description = "How often the idle daemons are watched.")
  int rounds = 3;

  @Override
  protected void run(Lab lab, Findings findings) {
    String dumps = "-XX:+PrintExtendedThreadInfo";
    Daemon server = Daemon.server(lab.host("server"), "rate = '" + RATE + "'").channel(CHANNEL);
    server.host().eth0().offload(true);
    server.environment("JAVA_OPTS", dumps).launch();
    Daemon client = Daemon.client(lab.host("client")).environment("JAVA_OPTS", dumps).start();
    List<Daemon> both = List.of(server.awaitReady(), client);

    send(server, client, 1);
    double packetsBefore = server.metric("packets_total");
    double[] allocatedBefore = each(both, job -> allocatedByLoop(lab, job));
    send(server, client, 2);
    double[] allocated = each(both, job -> allocatedByLoop(lab, job));
    double packets = server.metric("packets_total") - packetsBefore;

    Lab.pause(rest);
    List<double[]> idleShares = Stream.generate(() -> watchIdle(both)).limit(rounds).toList();
    for (int i = 0; i < both.size(); i++) {
      Job job = both.get(i).job();
      String name = both.get(i).host().name();
      findings.atMost(name + ": peak resident MB", job.peakResidentBytes() / 1e6, 300);
      findings.note(
          name + ": bytes that the packet loop allocates for a packet",
          (allocated[i] - allocatedBefore[i]) / packets);
      int daemon = i;
      findings.atMost(
          name + ": idle, % of a core",
          Samples.median(idleShares.stream().mapToDouble(round -> round[daemon])),
          0.3);
    }
  }

  /** The percentage of a core that each daemon takes in one round. */
  private double[] watchIdle(List<Daemon> daemons) {
    double[] before = each(daemons, job -> (double) job.cpuTime().toMillis());
    Lab.pause(idle);
    double[] shares = each(daemons, job -> (double) job.cpuTime().toMillis());
    Arrays.setAll(shares, i -> 100 * (shares[i] - before[i]) / idle.toMillis());
    return shares;
  }

  private void send(Daemon server, Daemon client, long seed) {
    List<WorkloadFile> files =
        Offer.start(server, StandardWorkload.first(count, seed), RATE, 1).join();
    server.host().lab().awaitFiles(files, client.incoming(CHANNEL));
    Trees.empty(client.incoming(CHANNEL));
  }

  private static double[] each(List<Daemon> daemons, ToDoubleFunction<Job> figure) {
    return daemons.stream().map(Daemon::job).mapToDouble(figure).toArray();
  }

  private static double allocatedByLoop(Lab lab, Job job) {
    int seen = job.log().length();
    job.signal("QUIT");
    lab.await("a thread dump", () -> LOOP.matcher(job.log().substring(seen)).find());
    MatchResult line = LOOP.matcher(job.log().substring(seen)).results().findFirst().orElseThrow();
    return Long.parseLong(line.group(1)) * Math.pow(1024, "BKMG".indexOf(line.group(2)));
  }
}
