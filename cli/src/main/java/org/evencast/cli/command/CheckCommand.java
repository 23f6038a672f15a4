package org.evencast.cli.command;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.evencast.cli.process.ConfigOption;
import org.evencast.client.settings.ClientSettings;
import org.evencast.client.settings.StationSummary;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.config.Section;
import org.evencast.relay.settings.RelaySettings;
import org.evencast.server.inbox.SharedDisks;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.Forecast;
import org.evencast.server.settings.ServerConfig;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "check",
    description = {
      "Checks the configuration of a server, a client or a relay, and prints what it implies.",
      "It sends nothing and changes nothing."
    },
    footerHeading = "%nExample:%n",
    footer = "  evencast check -c server.toml")
final class CheckCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Mixin private ConfigOption config;

  @Override
  public Integer call() {
    Section top = ConfigFile.load(config.file());
    List<String> lines =
        switch (config.kind()) {
          case RELAY -> RelaySettings.read(top).summary();
          case SERVER -> report(ServerConfig.read(top));
          case CLIENT -> report(ClientSettings.read(top));
        };
    PrintWriter out = spec.commandLine().getOut();
    lines.forEach(out::println);
    out.printf("%n%s is valid.%n", config.file());
    out.flush();
    return 0;
  }

  private static List<String> report(ServerConfig server) {
    List<String> lines = new ArrayList<>(Forecast.report(server));
    for (ChannelConfig channel : server.channels()) {
      SharedDisks.warning(channel.inbox(), channel.inboxRules())
          .ifPresent(warning -> lines.add("  warning: " + warning));
    }
    lines.addAll(KeySummary.of(server));
    return lines;
  }

  private static List<String> report(ClientSettings client) {
    return Stream.concat(StationSummary.of(client).stream(), KeySummary.of(client.keys()).stream())
        .toList();
  }
}
