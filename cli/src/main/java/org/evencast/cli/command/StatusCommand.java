package org.evencast.cli.command;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import org.evencast.cli.process.ConfigOption;
import org.evencast.cli.status.StatusFinder;
import org.evencast.cli.status.StatusText;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "status",
    description =
        "Shows how a running server or station fares. Exits with 1 if it is unhealthy or not running.",
    footerHeading = "%nExample:%n",
    footer = "  evencast status -c client.toml")
final class StatusCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Mixin private ConfigOption config;

  @Option(names = "--json", description = "Print it as the daemon's /status.json.")
  private boolean json;

  @Override
  public Integer call() throws IOException {
    config.serverOrClient("ask the relay's /health and /metrics");
    StatusFinder.Found found = StatusFinder.ask(config.file());
    PrintWriter out = spec.commandLine().getOut();
    out.print(
        json
            ? JsonMapper.builder()
                    .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
                    .build()
                    .writeValueAsString(found.status())
                + "\n"
            : StatusText.of(found));
    out.flush();
    return found.status().at("/overview/problems").isEmpty() ? 0 : 1;
  }
}
