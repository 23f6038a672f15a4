package org.evencast.cli.probe;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.evencast.cli.process.ProcessLifetime;
import org.evencast.probe.live.FlowEndpoint;
import org.evencast.probe.live.GroupSurvey;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "receive",
    description = "Measures a test flow: rate, loss, reordering, jitter and delay.")
final class ProbeReceiveCommand implements Callable<Integer> {
  @Spec CommandSpec command;
  @Mixin ListenOptions listening;

  @Option(
      names = "--time",
      paramLabel = "TIME",
      description =
          "How long to measure (default: until the flow ends; with --groups, 5s after the last join).")
  @Nullable Duration time;

  @Option(
      names = "--synchronised",
      description = "The two hosts' clocks agree, so report one-way delay.")
  boolean synchronised;

  @Option(
      names = "--groups",
      paramLabel = "N",
      description = "Join this many consecutive groups; report join delay and how many arrive.")
  @Nullable Integer groups;

  @Mixin ReportOptions output;

  @Override
  public Integer call() throws IOException {
    if (groups == null) {
      Duration longest = Objects.requireNonNullElse(time, Duration.ofDays(365));
      return output.show(command, listening.listener(command, longest).receive(synchronised));
    }
    int count = groups;
    List<FlowEndpoint> all =
        ProbeCommand.checked(command, () -> listening.endpoint(command).groups(count));
    ProbeCommand.tell(command, "Joining " + count + " groups from " + all.get(0));
    GroupSurvey survey = new GroupSurvey(all, ProcessLifetime.stopSignal()::isDone);
    return output.show(
        command,
        survey.run(Objects.requireNonNullElse(time, Duration.ofSeconds(5)), listening.patience));
  }
}
