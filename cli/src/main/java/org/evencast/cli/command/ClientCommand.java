package org.evencast.cli.command;

import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import org.evencast.api.Receiver;
import org.evencast.api.Settings;
import org.evencast.cli.process.ConfigOption;
import org.evencast.cli.process.ProcessLifetime;
import org.evencast.cli.process.Reloads;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "client",
    description = "Runs a station: receives the subscribed channels until it is stopped.",
    footerHeading = "%nExample:%n",
    footer = "  evencast client -c client.toml")
final class ClientCommand implements Callable<Integer> {
  @Mixin private ConfigOption config;

  @Override
  public Integer call() throws Exception {
    Settings settings = Settings.fromFile(config.file());
    Semaphore hangUps = Reloads.hangUps();
    return ProcessLifetime.run(
        () -> {
          Receiver receiver = Receiver.start(settings);
          return new Reloads(
              hangUps, receiver.stateDirectory(), () -> receiver.reload(settings), receiver);
        });
  }
}
