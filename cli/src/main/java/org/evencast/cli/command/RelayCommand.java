package org.evencast.cli.command;

import java.util.concurrent.Callable;
import org.evencast.cli.process.ConfigOption;
import org.evencast.cli.process.Daemons;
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
    RelaySettings settings = RelaySettings.load(config.file());
    return Daemons.run(() -> Relay.start(settings));
  }
}
