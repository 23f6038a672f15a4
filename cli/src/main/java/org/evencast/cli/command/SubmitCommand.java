package org.evencast.cli.command;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.evencast.api.Inbox;
import org.evencast.api.Settings;
import org.evencast.cli.cluster.Clusters;
import org.evencast.cli.process.ConfigOption;
import org.evencast.server.intake.FileArguments;
import org.evencast.server.settings.ServerConfig;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Queues copies of files on one of a server's channels. */
@Command(
    name = "submit",
    description = {
      "Queues copies of files on a channel, whether or not the server is running.",
      "A directory goes under its own name; DIR/. stands for its content alone."
    },
    footer = {
      "",
      "Example:",
      "  evencast submit -c server.toml --channel seviri image.nc bulletins/"
    })
final class SubmitCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Mixin private ConfigOption config;

  @Option(
      names = "--channel",
      paramLabel = "NAME",
      description = "The channel; needed if the server has several.")
  private @Nullable String channel;

  @Parameters(arity = "1..*", paramLabel = "FILE|DIR", description = "What to queue.")
  private List<Path> paths;

  @Override
  public Integer call() throws IOException {
    Inbox target = inbox(Settings.fromFile(config.file()));
    FileArguments sources = FileArguments.find(paths);
    PrintWriter err = spec.commandLine().getErr();
    sources.skipped().forEach(line -> err.println("Skipping " + line));
    List<String> failures = new ArrayList<>(sources.refused());
    int queued = 0;
    for (FileArguments.File source : sources.files()) {
      String refusal = submit(target, source);
      if (refusal == null) {
        queued++;
      } else {
        failures.add(refusal);
      }
    }
    failures.forEach(line -> err.println("evencast: not queued: " + line));
    err.flush();
    spec.commandLine()
        .getOut()
        .println(
            "Queued "
                + queued
                + (queued == 1 ? " file" : " files")
                + " on channel "
                + target.channel());
    showRoles();
    return failures.isEmpty() ? 0 : 1;
  }

  /** The files are in the inbox whatever the cluster does, so its trouble is no failure here. */
  private void showRoles() {
    PrintWriter err = spec.commandLine().getErr();
    try {
      Clusters.roles(ServerConfig.load(config.file())).ifPresent(err::println);
    } catch (IOException e) {
      err.println("They wait in this node's inbox: " + e.getMessage());
    }
    err.flush();
  }

  private Inbox inbox(Settings settings) {
    if (channel != null) {
      return Inbox.of(settings, channel);
    }
    List<Inbox> all = Inbox.all(settings);
    if (all.size() > 1) {
      throw new ParameterException(
          spec.commandLine(), "the server has several channels; choose one with --channel");
    }
    return all.get(0);
  }

  /** Returns why the file is not queued, or null. */
  private static @Nullable String submit(Inbox inbox, FileArguments.File source) {
    try {
      inbox.queue(source.name(), source.path());
      return null;
    } catch (IOException | IllegalArgumentException e) {
      return String.valueOf(e.getMessage());
    }
  }
}
