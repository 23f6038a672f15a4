package org.evencast.cli.command;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import org.evencast.cli.process.ConfigOption;
import org.evencast.cli.process.Controls;
import org.evencast.cli.process.HangUps;
import org.evencast.cli.process.ProcessLifetime;
import org.evencast.cli.process.Reload;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.config.ConfigOutline;
import org.evencast.common.files.DiskErrors;
import org.evencast.relay.daemon.Relay;
import org.evencast.relay.settings.RelaySettings;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "relay",
    description = "Runs an AMT relay: carries multicast to sites that have no multicast route.",
    footerHeading = "%nExample:%n",
    footer = "  evencast relay -c relay.toml")
final class RelayCommand implements Callable<Integer> {
  @Mixin private ConfigOption config;

  @Override
  public Integer call() throws Exception {
    Semaphore hangUps = HangUps.permits();
    RelaySettings settings = RelaySettings.load(config.file());
    ConfigOutline outline = ConfigFile.load(config.file()).outline();
    if (settings.state() != null) {
      makeDirectory(settings.state());
    }
    return ProcessLifetime.run(
        () -> {
          Relay relay = Relay.start(settings);
          Reload reload =
              new Reload(
                  config.file(), outline, () -> relay.reload(RelaySettings.load(config.file())));
          return new Controls(hangUps, settings.state(), Map.of(Reload.ACTION, reload), relay);
        });
  }

  private static void makeDirectory(Path state) throws IOException {
    try {
      Files.createDirectories(state);
    } catch (IOException e) {
      throw new IOException("Cannot make the state directory: " + DiskErrors.describe(state, e), e);
    }
  }
}
