package org.evencast.cli.command;

import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import org.evencast.api.Receiver;
import org.evencast.api.Settings;
import org.evencast.cli.process.ConfigOption;
import org.evencast.cli.process.Controls;
import org.evencast.cli.process.HangUps;
import org.evencast.cli.process.ProcessLifetime;
import org.evencast.cli.process.Reload;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.config.ConfigOutline;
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
    ConfigOutline outline = ConfigFile.load(config.file()).outline();
    Semaphore hangUps = HangUps.permits();
    return ProcessLifetime.run(
        () -> {
          Receiver receiver = Receiver.start(settings);
          Reload reload = new Reload(config.file(), outline, () -> receiver.reload(settings));
          return new Controls(
              hangUps, receiver.stateDirectory(), Map.of(Reload.ACTION, reload), receiver);
        });
  }
}
