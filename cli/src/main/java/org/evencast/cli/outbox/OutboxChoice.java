package org.evencast.cli.outbox;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.evencast.cli.process.ConfigOption;
import org.evencast.cli.process.DaemonKind;
import org.evencast.client.handoff.OutboxReader;
import org.evencast.client.handoff.OutboxSelection;
import org.evencast.client.handoff.TargetStatus;
import org.evencast.client.settings.ClientSettings;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** The options that choose a station, and files in its outbox. */
final class OutboxChoice {
  @Mixin private ConfigOption config;

  @Option(
      names = "--target",
      paramLabel = "PATTERN",
      description =
          "Only this target: on-file, or a forward as 'outbox list' names it; takes * and ?.")
  private String target = "*";

  @Parameters(
      paramLabel = "NAME",
      description = "Only files with this name, with or without its directories; takes * and ?.")
  private List<String> names = new ArrayList<>();

  ClientSettings settings(CommandSpec command) {
    if (config.kind() != DaemonKind.CLIENT) {
      throw new ParameterException(
          command.commandLine(), config.file() + " is not a station's configuration");
    }
    return ClientSettings.load(config.file());
  }

  OutboxSelection selection() {
    return new OutboxSelection(target, names);
  }

  /** Refuses a pattern that matches no target, since doing nothing would look like success. */
  OutboxReader open(ClientSettings settings) throws IOException {
    OutboxReader outbox = OutboxReader.open(settings.state(), settings.subscriptions().all());
    List<String> known =
        outbox.targets(OutboxSelection.ALL, Instant.now()).stream()
            .map(TargetStatus::target)
            .distinct()
            .toList();
    if (!target.equals("*") && known.stream().noneMatch(selection()::matchesTarget)) {
      outbox.close();
      throw new IOException(
          "No target matches; the outbox has "
              + (known.isEmpty() ? "none" : String.join(", ", known)));
    }
    return outbox;
  }
}
