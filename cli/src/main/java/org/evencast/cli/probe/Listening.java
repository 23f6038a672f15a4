package org.evencast.cli.probe;

import java.time.Duration;
import org.evencast.cli.process.Daemons;
import org.evencast.common.units.Rate;
import org.evencast.probe.live.Endpoint;
import org.evencast.probe.live.FlowListener;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The options of the commands that listen. */
final class Listening {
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

  Endpoint endpoint(CommandSpec command) {
    return ProbeCommand.checked(command, () -> Endpoint.parse(from, interfaceName));
  }

  FlowListener listener(CommandSpec command, Duration time) {
    Endpoint endpoint = endpoint(command);
    return new FlowListener(
        endpoint,
        time,
        patience,
        limit,
        () -> ProbeCommand.tell(command, "Listening on " + endpoint),
        Daemons.stopSignal()::isDone);
  }
}
