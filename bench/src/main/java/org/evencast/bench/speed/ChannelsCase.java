package org.evencast.bench.speed;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.evencast.bench.cases.Case;
import org.evencast.bench.cases.Flood;
import org.evencast.bench.cases.Offer;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.report.Findings;
import org.evencast.bench.report.Samples;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Sends the same files over one channel, and then each over a channel of its own. */
@Command(name = "channels", description = "The total speed of many channels, beside one.")
public final class ChannelsCase extends Case {
  @Option(names = "--channels", description = "The number of channels, and of files.")
  int channels = 200;

  @Option(names = "--size", description = "The size of a file.")
  ByteSize size = ByteSize.parse("5 MB");

  @Option(names = "--rate", description = "The link's rate.")
  Rate rate = Rate.parse("3 Gb/s");

  @Option(names = "--rounds", description = "The runs that count, after one that does not.")
  int rounds = 3;

  @Override
  protected void run(Lab lab, Findings findings) {
    double one = megabits(lab, 1, findings);
    findings.atLeast(channels + " channels over one", megabits(lab, channels, findings) / one, 0.8);
  }

  private double megabits(Lab lab, int count, Findings findings) {
    Daemon server = Daemon.server(lab.host("hub" + count), "rate = '" + rate + "'");
    IntStream.range(0, count).forEach(i -> server.channel("c" + i));
    server.host().eth0().offload(true);
    server.launch();
    Daemon client = Daemon.client(lab.host("site" + count)).start();
    server.awaitReady();
    double[] seconds = new double[rounds + 1];
    for (int round = 0; round <= rounds; round++) {
      List<WorkloadFile> files = Flood.files(round + "-", channels, size.bytes());
      Map<String, List<WorkloadFile>> byChannel =
          IntStream.range(0, channels)
              .boxed()
              .collect(
                  Collectors.groupingBy(
                      i -> "c" + i % count, Collectors.mapping(files::get, Collectors.toList())));
      seconds[round] = Flood.deliver(server, client, byChannel);
    }
    double megabits =
        channels * size.bytes() * 8e-6 / Samples.median(Arrays.stream(seconds).skip(1));
    findings.note(count + ": Mb/s from inbox to destination", megabits);
    findings.note(count + ": packets per source packet", Offer.packetsPerSourcePacket(server));
    for (Daemon daemon : List.of(server, client)) {
      findings.note(
          daemon.host().name() + ": peak resident MB", daemon.job().peakResidentBytes() / 1e6);
      daemon.remove();
    }
    return megabits;
  }
}
