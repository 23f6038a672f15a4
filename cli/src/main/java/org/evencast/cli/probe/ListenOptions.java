package org.evencast.cli.probe;

import java.time.Duration;
import org.evencast.cli.process.ProcessLifetime;
import org.evencast.common.units.Rate;
import org.evencast.probe.live.FlowEndpoint;
import org.evencast.probe.live.FlowListener;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The options of the commands that listen. */
final class ListenOptions {
  @Option(
      names = "--from",
      required = true,
      paramLabel = "ADDRESS:PORT",
      description = "A group, SOURCE@GROUP, or an address of this host.")
  String from;

  @Option(names = "--interface", paramLabel = "IF", description = "Where to join a group.")
  @Nullable String interfaceName;

  @Option(
      names = "--wait",
      paramLabel = "TIME",
      description = "Give up after this long without a packet (default: 30s).")
  Duration patience = Duration.ofSeconds(30);

  @Option(
      names = "--limit",
      paramLabel = "RATE",
      description = "The limiter to size a bucket for (default: 1.1 times the average).")
  @Nullable Rate limit;

  FlowEndpoint endpoint(CommandSpec command) {
    return ProbeCommand.checked(command, () -> FlowEndpoint.parse(from, interfaceName));
  }

  FlowListener listener(CommandSpec command, Duration time) {
    FlowEndpoint endpoint = endpoint(command);
    return new FlowListener(
        endpoint,
        time,
        patience,
        limit,
        () -> ProbeCommand.tell(command, "Listening on " + endpoint),
        ProcessLifetime.stopSignal()::isDone);
  }
}
