package org.evencast.cli.command;

import java.util.concurrent.Callable;
import org.evencast.cli.process.ConfigOption;
import org.evencast.cli.process.HangUps;
import org.evencast.cli.process.ProcessLifetime;
import org.evencast.relay.daemon.Relay;
import org.evencast.relay.settings.RelaySettings;
import org.slf4j.LoggerFactory;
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
    HangUps.onHangUp(
        () ->
            LoggerFactory.getLogger(RelayCommand.class)
                .warn("Nothing was reloaded: a relay needs a restart to apply a change"));
    RelaySettings settings = RelaySettings.load(config.file());
    return ProcessLifetime.run(() -> Relay.start(settings));
  }
}
