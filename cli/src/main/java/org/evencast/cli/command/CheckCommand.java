package org.evencast.cli.command;

import java.io.PrintWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.evencast.cli.process.ConfigOption;
import org.evencast.cli.process.DaemonKind;
import org.evencast.client.settings.ClientSettings;
import org.evencast.client.settings.NameTrial;
import org.evencast.client.settings.StationSummary;
import org.evencast.client.settings.Subscriptions;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.config.Section;
import org.evencast.relay.settings.RelaySettings;
import org.evencast.server.inbox.SharedDisks;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.Forecast;
import org.evencast.server.settings.ServerConfig;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "check",
    description = {
      "Checks the configuration of a server, a station or a relay, and prints what it implies.",
      "It sends nothing and changes nothing."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  evencast check -c server.toml",
      "  evencast check -c client.toml --name A_SMUK01EGRR252345.bin"
    })
final class CheckCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Mixin private ConfigOption config;

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "For a station: shows where a file of this name would go. May be repeated.")
  private List<String> names = new ArrayList<>();

  @Option(
      names = "--channel",
      paramLabel = "NAME",
      description = "The channel that brings that file. Without it, every subscription is tried.")
  private @Nullable String channel;

  @Override
  public Integer call() {
    Section top = ConfigFile.load(config.file());
    if (!names.isEmpty() || channel != null) {
      return tryNames(top);
    }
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

  private int tryNames(Section top) {
    if (names.isEmpty()) {
      throw new ParameterException(spec.commandLine(), "--channel needs --name");
    }
    if (config.kind() != DaemonKind.CLIENT) {
      throw new ParameterException(spec.commandLine(), "--name needs a station's configuration");
    }
    if (channel != null && !StreamId.isValidName(channel)) {
      throw new ParameterException(spec.commandLine(), "--channel: no channel can have this name");
    }
    Subscriptions subscriptions = ClientSettings.read(top).subscriptions();
    PrintWriter out = spec.commandLine().getOut();
    for (String name : names) {
      NameTrial.of(subscriptions, channel, name, Instant.now()).forEach(out::println);
    }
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
