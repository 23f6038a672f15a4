package org.evencast.bench.speed;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.evencast.bench.cases.Case;
import org.evencast.bench.lab.Capture;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Nic;
import org.evencast.bench.report.Findings;
import org.evencast.common.units.Rate;
import org.evencast.probe.flow.Flow;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Saturates a link to one client, and measures the server's packets in a capture. */
@Command(name = "pacer", description = "How evenly packets leave, and whether a limiter drops any.")
public final class PacerCase extends Case {
  private static final long MILLISECOND = 1_000_000;
  private static final int BUCKET_BYTES = 32_768;
  private static final int DATA_FRAME_BYTES = 900;

  @Option(names = "--rates", split = ",", description = "The rates to capture.")
  List<Rate> rates = List.of(Rate.parse("120 Mb/s"), Rate.parse("300 Mb/s"));

  @Option(names = "--limited", split = ",", description = "The rates to put through 300 Mb/s.")
  List<Rate> limited = List.of(Rate.parse("240 Mb/s"));

  @Option(names = "--warm-up", description = "The start of a capture, which is shown apart.")
  Duration warmUp = Duration.ofSeconds(2);

  @Option(names = "--duration", description = "The part of a capture that is judged.")
  Duration duration = Duration.ofSeconds(5);

  @Override
  protected void run(Lab lab, Findings findings) {
    for (Rate rate : rates) {
      Host hub = lab.host("hub-" + rate.bitsPerSecond());
      Capture capture = hub.eth0().capture("udp and src host " + hub.eth0().ipv4());
      saturate(hub, lab.host("site-" + rate.bitsPerSecond()), rate);
      judge(capture.flow(), rate, findings);
    }
    for (Rate rate : limited) {
      Host site = lab.host("limited-site-" + rate.bitsPerSecond());
      Nic.Fault limiter = site.eth0().limit(Rate.parse("300 Mb/s"), BUCKET_BYTES);
      saturate(lab.host("limited-hub-" + rate.bitsPerSecond()), site, rate);
      findings.equal(rate + ": drops in a 300 Mb/s, 32 kB limiter", limiter.dropped(), 0L);
    }
  }

  private void saturate(Host hub, Host site, Rate rate) {
    Daemon server = Daemon.server(hub, "rate = '" + rate + "'").channel(CHANNEL).launch();
    Daemon client = Daemon.client(site).start();
    // Headers and parity come on top, so the flow outlasts the part that is judged.
    long bytes = (long) (rate.bytesPerSecond() * warmUp.plus(duration).toMillis() / 1e3);
    List<WorkloadFile> files =
        server.awaitReady().submit(CHANNEL, List.of(new WorkloadFile("bulk", bytes)));
    hub.lab().awaitFiles(files, client.incoming(CHANNEL));
    client.job().stop();
    server.job().stop();
  }

  private void judge(Flow all, Rate rate, Findings findings) {
    int firstData =
        IntStream.range(0, all.packets())
            .filter(i -> all.size(i) > DATA_FRAME_BYTES)
            .findFirst()
            .orElseThrow();
    long startNs = all.timeNs(firstData) - all.timeNs(0) + warmUp.toNanos();
    Flow flow = all.between(startNs, startNs + duration.toNanos());
    double set = rate.bitsPerSecond();
    double percent = 100 * flow.averageRate().bitsPerSecond() / set;
    findings.check(
        rate + ": average, % of the rate",
        percent,
        "97 to 100",
        percent >= 97 && percent <= 100.05);
    findings.atMost(
        rate + ": 99.9th percentile of milliseconds, in shares",
        flow.loadPercentile(MILLISECOND, 0.999).bitsPerSecond() / set,
        2);
    long[] pausesNs =
        IntStream.range(1, flow.packets())
            .mapToLong(i -> flow.timeNs(i) - flow.timeNs(i - 1))
            .filter(gapNs -> gapNs > MILLISECOND)
            .toArray();
    findings.note(
        rate + ": pauses over 1 ms",
        "%d, in all %d ms, at most %d"
            .formatted(
                pausesNs.length,
                LongStream.of(pausesNs).sum() / MILLISECOND,
                LongStream.of(pausesNs).max().orElse(0) / MILLISECOND));
    Rate limit = new Rate(Math.round(1.1 * set));
    findings.atMost(rate + ": bucket needed at 1.1 x, kB", flow.bucketNeeded(limit) / 1e3, 32);
    findings.note(rate + ": the same from the first packet on", all.bucketNeeded(limit) / 1e3);
    for (int millis : new int[] {1, 10, 100, 1_000}) {
      findings.note(
          rate + ": peak over " + millis + " ms, Mb/s",
          all.peakRate(millis * MILLISECOND).bitsPerSecond() / 1e6);
    }
  }
}
