package org.evencast.cli.outbox;

import static org.evencast.common.files.FileNames.printable;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.concurrent.Callable;
import org.evencast.client.handoff.OutboxReader;
import org.evencast.client.handoff.OutboxSelection;
import org.evencast.client.handoff.TargetStatus;
import org.evencast.probe.report.Table;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "list",
    description =
        "Lists the files that each target has yet to get, whether or not the daemon runs.",
    footer = {"", "Example:", "  evencast outbox list -c client.toml --failed"})
final class OutboxListCommand implements Callable<Integer> {
  @Spec CommandSpec spec;
  @Mixin OutboxChoice choice;

  @Option(names = "--failed", description = "Only files that are tried again on request alone.")
  boolean failed;

  @Option(names = "--json", description = "Prints one object a line.")
  boolean json;

  @Override
  public Integer call() throws IOException {
    PrintWriter out = spec.commandLine().getOut();
    OutboxSelection chosen = choice.selection();
    try (OutboxReader outbox = choice.open(choice.settings(spec))) {
      outbox.forEach(
          chosen,
          line -> {
            if (!failed || line.state().equals("failed")) {
              out.println(json ? asJson(line) : asText(line));
            }
          });
      if (!json) {
        Table totals = new Table("TARGET", "SUBSCRIPTION", "WAITING", "FAILED", "OVERFLOWED");
        for (TargetStatus target : outbox.targets(chosen, Instant.now())) {
          totals.row(
              printable(target.target()) + (target.state().equals("removed") ? " (removed)" : ""),
              printable(target.subscription()),
              target.waiting(),
              target.failed(),
              target.overflowed());
        }
        out.print("\n" + totals);
      }
    }
    out.flush();
    return 0;
  }

  private static String asText(OutboxReader.Line line) {
    return printable(
        "%s  %-12s  %s  %s%s"
            .formatted(
                Instant.ofEpochSecond(line.delivered().getEpochSecond()),
                line.state(),
                line.target(),
                line.path(),
                line.cause() == null ? "" : "  (" + line.cause() + ")"));
  }

  private static String asJson(OutboxReader.Line line) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("subscription", line.subscription())
        .put("target", line.target())
        .put("state", line.state())
        .put("cause", line.cause())
        .put("channel", line.channel())
        .put("name", line.name())
        .put("path", line.path())
        .put("size", line.size())
        .put("time", line.delivered().toString())
        .toString();
  }
}
