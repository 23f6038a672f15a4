package org.evencast.cli.probe;

import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.evencast.cli.process.ProcessLifetime;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Rate;
import org.evencast.probe.live.FlowEndpoint;
import org.evencast.probe.live.FlowSender;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "send", description = "Sends a numbered test flow, evenly or in bursts.")
final class ProbeSendCommand implements Callable<Integer> {
  @Spec CommandSpec command;

  @Option(
      names = "--to",
      required = true,
      paramLabel = "ADDRESS:PORT",
      description = "A group or a host.")
  String to;

  @Option(names = "--interface", paramLabel = "IF", description = "Where multicast leaves.")
  @Nullable String interfaceName;

  @Option(
      names = "--rate",
      required = true,
      paramLabel = "RATE",
      description = "Of whole Ethernet frames, such as 100Mb/s.")
  Rate rate;

  @Option(names = "--size", paramLabel = "BYTES", description = "The UDP payload (default: 1280).")
  ByteSize size = new ByteSize(1280);

  @Option(
      names = "--burst",
      paramLabel = "PERIOD",
      description = "Send each period's packets back to back, such as every 20ms.")
  Duration burst = Duration.ZERO;

  @Option(
      names = "--time",
      paramLabel = "TIME",
      description = "How long to send (default: 10s, or until --count).")
  @Nullable Duration time;

  @Option(names = "--count", paramLabel = "N", description = "How many packets to send.")
  long count = Long.MAX_VALUE;

  @Option(
      names = "--groups",
      paramLabel = "N",
      description = "Spread the flow over this many consecutive groups.")
  int groups = 1;

  @Option(names = "--ttl", paramLabel = "N", description = "The multicast hop limit (default: 16).")
  int ttl = 16;

  @Option(names = "--dscp", paramLabel = "N", description = "The class of service (default: 0).")
  int dscp;

  @Mixin ReportOptions output;

  @Override
  public Integer call() throws IOException {
    Duration usual = count == Long.MAX_VALUE ? Duration.ofSeconds(10) : Duration.ofDays(365);
    FlowSender sender =
        ProbeCommand.checked(
            command,
            () ->
                new FlowSender(
                    FlowEndpoint.parse(to, interfaceName).groups(groups),
                    new FlowSender.Plan(
                        rate,
                        size.bytes(),
                        burst,
                        Objects.requireNonNullElse(time, usual),
                        count,
                        ttl,
                        dscp)));
    Runnable started = () -> ProbeCommand.tell(command, "Sending to " + to + " at " + rate);
    return output.show(command, sender.run(started, ProcessLifetime.stopSignal()::isDone));
  }
}
