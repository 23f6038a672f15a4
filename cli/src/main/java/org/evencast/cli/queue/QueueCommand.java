package org.evencast.cli.queue;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.evencast.api.QueueControl;
import org.evencast.api.Sender;
import org.evencast.cli.process.ConfigOption;
import org.evencast.cli.process.ControlRequest;
import org.evencast.cli.process.ControlRequest.Answer;
import org.evencast.cli.process.DaemonKind;
import org.evencast.common.config.ConfigException;
import org.evencast.common.config.ConfigFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Gives orders to a running server's queue. */
@Command(
    name = "queue",
    description = "Withdraws, expedites or resends files, and pauses or resumes a channel.",
    subcommands = {
      QueueCommand.Withdraw.class,
      QueueCommand.Expedite.class,
      QueueCommand.Resend.class,
      QueueCommand.Pause.class,
      QueueCommand.Resume.class
    },
    footer = {
      "",
      "Examples:",
      "  evencast queue withdraw -c server.toml --channel seviri '*-202501252230-*'",
      "  evencast queue pause -c server.toml --channel seviri"
    })
public final class QueueCommand {
  public static final String ACTION = "queue";

  /** A little over the daemon's own limit for an order. */
  private static final Duration PATIENCE = Duration.ofMinutes(11);

  private QueueCommand() {}

  /** The daemon's side. The arguments are the order, the channel and any patterns. */
  public static Answer carryOut(Sender sender, List<String> arguments)
      throws IOException, InterruptedException {
    if (arguments.size() < 2) {
      throw new IllegalArgumentException("an order needs a channel");
    }
    QueueControl queue = sender.queue(arguments.get(1));
    List<String> patterns = arguments.subList(2, arguments.size());
    QueueControl.Result result =
        switch (arguments.get(0)) {
          case "withdraw" -> queue.withdraw(patterns);
          case "expedite" -> queue.expedite(patterns);
          case "resend" -> queue.resend(patterns);
          case "pause" -> queue.pause();
          case "resume" -> queue.resume();
          default -> throw new IllegalArgumentException("there is no order " + arguments.get(0));
        };
    return new Answer(result.isComplete() ? ExitCode.OK : ExitCode.SOFTWARE, result.message());
  }

  /** An order to a whole channel. The command's name says which. */
  abstract static class ChannelOrder implements Callable<Integer> {
    @Spec private CommandSpec spec;
    @Mixin private ConfigOption config;

    @Option(names = "--channel", required = true, paramLabel = "NAME", description = "The channel.")
    private String channel = "";

    List<String> patterns() {
      return List.of();
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
      if (config.kind() != DaemonKind.SERVER) {
        throw new ConfigException(
            config.file() + " is not a server's file; only a server has a queue");
      }
      List<String> arguments =
          Stream.concat(Stream.of(spec.name(), channel), patterns().stream()).toList();
      Answer answer =
          new ControlRequest(ACTION, arguments)
              .sendTo(ConfigFile.load(config.file()).path("state", "state"), PATIENCE);
      return answer.printTo(spec.commandLine());
    }
  }

  /** An order for some of its files. */
  abstract static class FileOrder extends ChannelOrder {
    @Parameters(
        arity = "1..*",
        paramLabel = "PATTERN",
        description = "A file's name, with or without its directories; takes * and ?.")
    private List<String> patterns = new ArrayList<>();

    @Override
    List<String> patterns() {
      return patterns;
    }
  }

  @Command(
      name = "withdraw",
      description = "Takes files out of the queue, and says if that was too late for any.",
      footer = {
        "",
        "Example:",
        "  evencast queue withdraw -c server.toml --channel seviri 'bad-*'"
      })
  static final class Withdraw extends FileOrder {}

  @Command(
      name = "expedite",
      description = "Puts files in front of the others that wait.",
      footer = {
        "",
        "Example:",
        "  evencast queue expedite -c server.toml --channel seviri '*-EPI*'"
      })
  static final class Expedite extends FileOrder {}

  @Command(
      name = "resend",
      description = "Sends retained files once more, to every station.",
      footer = {"", "Example:", "  evencast queue resend -c server.toml --channel seviri '*-PRO*'"})
  static final class Resend extends FileOrder {}

  @Command(
      name = "pause",
      description = "Lets no more of a channel's files begin. It lasts across restarts.",
      footer = {"", "Example:", "  evencast queue pause -c server.toml --channel seviri"})
  static final class Pause extends ChannelOrder {}

  @Command(
      name = "resume",
      description = "Ends a channel's pause.",
      footer = {"", "Example:", "  evencast queue resume -c server.toml --channel seviri"})
  static final class Resume extends ChannelOrder {}
}
