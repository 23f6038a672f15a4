package org.evencast.cli.command;

import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import org.evencast.api.Sender;
import org.evencast.api.Settings;
import org.evencast.cli.process.ConfigOption;
import org.evencast.cli.process.Controls;
import org.evencast.cli.process.HangUps;
import org.evencast.cli.process.ProcessLifetime;
import org.evencast.cli.process.Reload;
import org.evencast.cli.queue.QueueCommand;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.config.ConfigOutline;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Runs the sending daemon. */
@Command(
    name = "server",
    description = "Sends the files that arrive in the channels' inboxes, until it is stopped.",
    footer = {"", "Example:", "  evencast server -c server.toml"})
final class ServerCommand implements Callable<Integer> {
  @Mixin private ConfigOption config;

  @Override
  public Integer call() throws Exception {
    Settings settings = Settings.fromFile(config.file());
    ConfigOutline outline = ConfigFile.load(config.file()).outline();
    Semaphore hangUps = HangUps.permits();
    return ProcessLifetime.run(
        () -> {
          Sender sender = Sender.start(settings);
          Map<String, Controls.Handler> handlers =
              Map.of(
                  Reload.ACTION,
                  new Reload(config.file(), outline, () -> sender.reload(settings)),
                  QueueCommand.ACTION,
                  arguments -> QueueCommand.carryOut(sender, arguments));
          return new Controls(hangUps, sender.stateDirectory(), handlers, sender);
        });
  }
}
