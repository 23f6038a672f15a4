package org.evencast.bench.speed;

import static org.evencast.bench.lab.Daemon.FIRST_PORT;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.evencast.bench.cases.Case;
import org.evencast.bench.lab.Capture;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.LabException;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.bench.report.Samples;
import org.evencast.common.units.ByteSize;
import org.evencast.probe.flow.Flow;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Times bulletins on a high-priority channel: on an idle link, beside an archive on a bulk channel,
 * and behind an archive of their own channel, which leaves the bulk channel only its minimum.
 */
@Command(name = "latency", description = "A 1 kB file from inbox to destination, idle and loaded.")
public final class LatencyCase extends Case {
  private static final String BULK = "bulk";
  private static final String URGENT = "urgent";
  private static final double MIN_RATE_MBPS = 50;
  private static final Duration GAP = Duration.ofMillis(50);

  @Option(names = "--size", description = "The size of an archive.")
  ByteSize size = ByteSize.parse("700 MB");

  @Option(names = "--bulletins", description = "The bulletins timed in each phase.")
  int bulletins = 50;

  private int sent;

  @Override
  protected void run(Lab lab, Findings findings) {
    Daemon server =
        Daemon.server(lab.host("hub"), "rate = '300 Mb/s'")
            .channel(BULK, "min-rate = '" + MIN_RATE_MBPS + " Mb/s'")
            .channel(URGENT, "priority = 10")
            .start();
    Daemon client = Daemon.client(lab.host("site")).start();
    findings.note("the first file after a start, ms", time(server, client, 1)[0]);
    double idle = Samples.median(Arrays.stream(time(server, client, bulletins)));
    findings.atMost("idle link: median, ms", idle, 20);

    startArchive(server, BULK);
    judge("beside an archive", time(server, client, bulletins), findings);

    startArchive(server, URGENT);
    Capture capture = server.host().eth0().capture("udp and ip multicast");
    judge("archives on both channels", time(server, client, bulletins), findings);
    Flow bulk = new Flow();
    Flow link = new Flow();
    capture.read(
        datagram -> {
          link.add(datagram.timeNs(), datagram.frameBytes());
          if (datagram.destination().getPort() == FIRST_PORT) {
            bulk.add(datagram.timeNs(), datagram.frameBytes());
          }
        });
    findings.atLeast("the link meanwhile, Mb/s", megabits(link), 0.9 * 300);
    findings.atLeast("the bulk channel, Mb/s (min-rate 50)", megabits(bulk), 0.97 * MIN_RATE_MBPS);
  }

  private void startArchive(Daemon server, String channel) {
    String label = "channel=\"" + channel + "\"";
    double before = server.metric("source_packets_total", label);
    server.submit(channel, List.of(new WorkloadFile("archive", size.bytes())));
    Lab lab = server.host().lab();
    lab.await("the archive", () -> server.metric("source_packets_total", label) > before + 1_000);
  }

  private double[] time(Daemon server, Daemon client, int count) {
    Path destination = client.incoming(URGENT);
    double[] millis = new double[count];
    for (int i = 0; i < count; i++) {
      WorkloadFile file = new WorkloadFile("bulletin-" + sent++, 1_000);
      long startNs = System.nanoTime();
      server.submit(URGENT, List.of(file));
      while (!Trees.holds(destination, file)) {
        if (System.nanoTime() - startNs > Lab.PATIENCE.toNanos()) {
          throw new LabException(file.name() + " did not arrive: " + client.job());
        }
        Lab.pause(Duration.ofMillis(1));
      }
      millis[i] = (System.nanoTime() - startNs) / 1e6;
      server.host().lab().awaitFiles(List.of(file), destination);
      Lab.pause(GAP);
    }
    return millis;
  }

  private static void judge(String phase, double[] millis, Findings findings) {
    findings.note(phase + ": median, ms", Samples.median(Arrays.stream(millis)));
    findings.atMost(phase + ": slowest, ms", Arrays.stream(millis).max().orElseThrow(), 100);
  }

  private static double megabits(Flow flow) {
    return flow.averageRate().bitsPerSecond() / 1e6;
  }
}
