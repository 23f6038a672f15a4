package org.evencast.cli.command;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.evencast.cli.process.ConfigOption;
import org.evencast.cli.process.ControlRequest;
import org.evencast.cli.process.Reload;
import org.evencast.common.config.ConfigFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "reload",
    description =
        "Has a running server or client read its configuration again, and says what has changed.",
    footerHeading = "%nExample:%n",
    footer = "  evencast reload -c server.toml")
final class ReloadCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Mixin private ConfigOption config;

  @Override
  public Integer call() throws IOException, InterruptedException {
    config.serverOrClient("restart the relay to apply it");
    return new ControlRequest(Reload.ACTION, List.of())
        .sendTo(ConfigFile.load(config.file()).path("state", "state"), Duration.ofMinutes(1))
        .printTo(spec.commandLine());
  }
}
