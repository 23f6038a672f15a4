package org.evencast.cli.probe;

import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** The parent of the probe's commands. */
@Command(
    name = "probe",
    description = "Measures flows and paths, and generates workloads.",
    subcommands = {
      ProbeSendCommand.class,
      ProbeReceiveCommand.class,
      ProbeWatchCommand.class,
      ProbeAnalyseCommand.class,
      ProbeGenerateCommand.class
    })
public final class ProbeCommand {
  private ProbeCommand() {}

  /** Makes something from options, and reports what it refuses as bad usage. */
  static <T> T checked(CommandSpec command, Supplier<T> maker) {
    try {
      return maker.get();
    } catch (IllegalArgumentException e) {
      throw new ParameterException(command.commandLine(), e.getMessage(), e);
    }
  }

  /** Tells of progress where it does not mix with the results. */
  static void tell(CommandSpec command, String message) {
    command.commandLine().getErr().println(message);
    command.commandLine().getErr().flush();
  }
}
