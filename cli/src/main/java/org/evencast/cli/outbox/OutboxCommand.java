package org.evencast.cli.outbox;

import java.io.IOException;
import java.time.Instant;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import org.evencast.client.handoff.OutboxAction;
import org.evencast.client.handoff.OutboxReader;
import org.evencast.client.handoff.OutboxRequests;
import org.evencast.client.handoff.OutboxSelection;
import org.evencast.client.settings.ClientSettings;
import org.evencast.common.host.SystemHost;
import org.evencast.common.status.Wording;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** The commands about a station's outbox. */
@Command(
    name = "outbox",
    description =
        "Lists, retries or forgets what a station has yet to hand on to on-file or a forward.",
    subcommands = {OutboxListCommand.class, OutboxCommand.Retry.class, OutboxCommand.Forget.class},
    footer = {
      "",
      "Examples:",
      "  evencast outbox list -c client.toml --failed",
      "  evencast outbox retry -c client.toml --target 's3://*'"
    })
public final class OutboxCommand {

  @Command(
      name = "retry",
      description = {
        "Tries files that have failed again.",
        "The daemon takes the request up within a second, or when it next starts."
      },
      footer = {
        "",
        "Example:",
        "  evencast outbox retry -c client.toml --target on-file '*202501252230*'"
      })
  static final class Retry implements Callable<Integer> {
    @Spec CommandSpec spec;
    @Mixin OutboxChoice choice;

    @Override
    public Integer call() throws IOException {
      return ask(OutboxAction.RETRY, choice, spec);
    }
  }

  @Command(
      name = "forget",
      description = {
        "Gives up files that have failed, or whose target has left the settings, and so ends their alarm.",
        "The files stay, and retention never removes them. With no NAME it also ends the alarm of a full outbox."
      },
      footer = {"", "Example:", "  evencast outbox forget -c client.toml --target 'mqtt*'"})
  static final class Forget implements Callable<Integer> {
    @Spec CommandSpec spec;
    @Mixin OutboxChoice choice;

    @Override
    public Integer call() throws IOException {
      return ask(OutboxAction.FORGET, choice, spec);
    }
  }

  private static int ask(OutboxAction action, OutboxChoice choice, CommandSpec spec)
      throws IOException {
    ClientSettings settings = choice.settings(spec);
    OutboxSelection chosen = choice.selection();
    AtomicLong files = new AtomicLong();
    try (OutboxReader outbox = choice.open(settings)) {
      outbox.forEach(
          chosen, line -> files.addAndGet(action.concerns(line.state(), line.removed()) ? 1 : 0));
      if (action == OutboxAction.FORGET && chosen.names().isEmpty()) {
        outbox
            .targets(chosen, Instant.now())
            .forEach(target -> files.addAndGet(target.overflowed()));
      }
    }
    String verb = action.name().toLowerCase(Locale.ROOT);
    if (files.get() == 0 && !chosen.names().isEmpty()) {
      throw new IOException("No file to " + verb + " matches; 'evencast outbox list' shows them");
    }
    new OutboxRequests(settings.state()).submit(action, chosen, SystemHost.INSTANCE.random());
    spec.commandLine()
        .getOut()
        .println("Asked the station to " + verb + " " + Wording.count(files.get(), "file") + ".");
    return 0;
  }
}
