package org.evencast.cli.command;

import java.io.PrintWriter;
import java.nio.file.Path;
import org.evencast.cli.tellicast.TellicastConversion;
import org.evencast.common.net.GroupAddress;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "import-tellicast",
    description = "Prints a client.toml made from a TelliCast station's settings.")
final class ImportTellicastCommand implements Runnable {
  @Spec CommandSpec command;

  @Parameters(
      paramLabel = "FILE",
      description = "cast-client.ini, recv.ini, or a channels file alone.")
  Path file;

  @Option(
      names = "--announce",
      paramLabel = "GROUP:PORT",
      description = "The Evencast server's announcement group.")
  @Nullable GroupAddress announce;

  @Option(names = "--interface", paramLabel = "IF", description = "The interface to receive on.")
  @Nullable String interfaceName;

  @Override
  public void run() {
    PrintWriter out = command.commandLine().getOut();
    out.print(TellicastConversion.convert(file, announce, interfaceName));
    out.flush();
  }
}
