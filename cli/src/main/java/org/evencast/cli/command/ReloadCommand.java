package org.evencast.cli.command;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.evencast.cli.process.ConfigOption;
import org.evencast.cli.process.ControlRequest;
import org.evencast.cli.process.DaemonKind;
import org.evencast.cli.process.Reload;
import org.evencast.common.config.ConfigException;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.config.Section;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "reload",
    description = "Has a running daemon read its configuration again, and says what has changed.",
    footerHeading = "%nExample:%n",
    footer = "  evencast reload -c server.toml")
final class ReloadCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Mixin private ConfigOption config;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Section top = ConfigFile.load(config.file());
    if (config.kind() == DaemonKind.RELAY && !top.has("state")) {
      throw new ConfigException(
          config.file() + " is a relay's file with no 'state', so only SIGHUP reaches that relay");
    }
    return new ControlRequest(Reload.ACTION, List.of())
        .sendTo(top.path("state", "state"), Duration.ofMinutes(1))
        .printTo(spec.commandLine());
  }
}
