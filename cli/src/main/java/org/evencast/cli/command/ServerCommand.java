package org.evencast.cli.command;

import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import org.evencast.api.Sender;
import org.evencast.api.Settings;
import org.evencast.cli.process.ConfigOption;
import org.evencast.cli.process.ProcessLifetime;
import org.evencast.cli.process.Reloads;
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
    Semaphore hangUps = Reloads.hangUps();
    return ProcessLifetime.run(
        () -> {
          Sender sender = Sender.start(settings);
          return new Reloads(
              hangUps, sender.stateDirectory(), () -> sender.reload(settings), sender);
        });
  }
}
