package org.evencast.cli.probe;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "watch", description = "Measures how evenly any sender's packets arrive.")
final class ProbeWatchCommand implements Callable<Integer> {
  @Spec CommandSpec command;
  @Mixin ListenOptions listening;

  @Option(
      names = "--time",
      paramLabel = "TIME",
      description = "How long to measure, from the first packet (default: 10s).")
  Duration time = Duration.ofSeconds(10);

  @Mixin ReportOptions output;

  @Override
  public Integer call() throws IOException {
    return output.show(command, listening.listener(command, time).watch());
  }
}
