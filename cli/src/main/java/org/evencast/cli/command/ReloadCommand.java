package org.evencast.cli.command;

import java.io.IOException;
import java.util.concurrent.Callable;
import org.evencast.cli.process.ConfigOption;
import org.evencast.cli.process.Reloads;
import org.evencast.common.config.ConfigFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "reload",
    description = "Has a running server or client read its configuration again, as SIGHUP does.",
    footerHeading = "%nExample:%n",
    footer = "  evencast reload -c server.toml")
final class ReloadCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Mixin private ConfigOption config;

  @Override
  public Integer call() throws IOException, InterruptedException {
    config.serverOrClient("restart the relay to apply it");
    String answer = Reloads.request(ConfigFile.load(config.file()).path("state", "state"));
    boolean applied = answer.equals(Reloads.APPLIED);
    (applied ? spec.commandLine().getOut() : spec.commandLine().getErr()).printf("%s%n", answer);
    return applied ? ExitCode.OK : ExitCode.USAGE;
  }
}
