package org.evencast.cli.command;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.evencast.cli.doctor.Doctor;
import org.evencast.cli.doctor.Finding;
import org.evencast.cli.process.ConfigOption;
import org.evencast.cli.process.DaemonKind;
import org.evencast.client.settings.ClientSettings;
import org.evencast.server.settings.ServerConfig;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "doctor",
    description = "Explains why nothing arrives, and gives the line that fixes it.")
final class DoctorCommand implements Callable<Integer> {
  /** An idle channel's heartbeats are a second apart. */
  private static final Duration SHORTEST = Duration.ofMillis(1_500);

  private static final Duration LONGEST = Duration.ofMinutes(10);

  @Spec CommandSpec command;

  @Mixin private ConfigOption config;

  @Option(
      names = "--time",
      paramLabel = "TIME",
      description = "How long to listen at each step (default: 3s).")
  Duration time = Duration.ofSeconds(3);

  @Override
  public Integer call() throws InterruptedException {
    if (time.compareTo(SHORTEST) < 0 || time.compareTo(LONGEST) > 0) {
      throw new ParameterException(command.commandLine(), "--time runs from 1.5 s to 10 min");
    }
    DaemonKind kind = config.serverOrClient("use evencast check on it, and doctor at a station");
    List<Finding> findings =
        kind == DaemonKind.SERVER
            ? Doctor.examine(ServerConfig.load(config.file()))
            : Doctor.examine(ClientSettings.load(config.file()), time);
    PrintWriter out = command.commandLine().getOut();
    findings.forEach(out::println);
    out.flush();
    return Doctor.hasFailure(findings) ? 1 : 0;
  }
}
