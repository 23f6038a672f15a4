package org.evencast.cli.command;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.evencast.cli.process.ProcessLifetime;
import org.evencast.cli.process.ScratchDirectory;
import org.evencast.cli.receive.OneOffReception;
import org.evencast.cli.receive.OneOffReception.Preserve;
import org.evencast.client.settings.ClientSettings;
import org.evencast.client.settings.Subscription;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.net.Link;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "receive",
    description = {
      "Receives what 'evencast send' or a plain NORM sender sends to one group, then exits.",
      "It names whatever is missing, and then exits with status 1."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  evencast receive incoming --from 239.255.77.2:4701 --interface eth0",
      "  evencast receive incoming --from 239.255.77.2:4701 --interface eth0 --no-nack"
    })
final class ReceiveCommand implements Callable<Integer> {
  /** An idle sender's heartbeats may be this far apart. */
  private static final Duration LEAST_TIMEOUT = Duration.ofSeconds(1);

  @Spec private CommandSpec spec;

  @Parameters(paramLabel = "DIR", description = "Where the files go. It is created if need be.")
  private Path directory;

  @Option(
      names = "--from",
      required = true,
      paramLabel = "GROUP:PORT",
      description = "The multicast group; SOURCE@GROUP:PORT for a source-specific one.")
  private GroupAddress from;

  @Option(
      names = {"-i", "--interface"},
      required = true,
      paramLabel = "IF",
      description = "The network interface to listen on.")
  private String interfaceName;

  @Option(names = "--no-nack", description = "Send nothing, as on a link with no return path.")
  private boolean noNack;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      defaultValue = "10s",
      description = "After this much silence a sender has gone (default: ${DEFAULT-VALUE}).")
  private Duration timeout;

  @Option(
      names = "--preserve",
      description =
          "Fail unless the sender has --preserve. Without this, what it preserves is kept too.")
  private boolean preserve;

  @Option(
      names = "--no-preserve",
      description = "Ignore the sender's permissions and empty directories.")
  private boolean noPreserve;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (timeout.compareTo(LEAST_TIMEOUT) < 0) {
      throw new ParameterException(spec.commandLine(), "--timeout must be at least 1 s");
    }
    if (preserve && noPreserve) {
      throw new ParameterException(
          spec.commandLine(), "give --preserve or --no-preserve, not both");
    }
    Optional<String> problem = Link.lookUp(interfaceName).problem(from.isIpv6());
    if (problem.isPresent()) {
      throw new ParameterException(
          spec.commandLine(), problem.get() + "; this host has " + String.join(", ", Link.names()));
    }
    try (ScratchDirectory state = ScratchDirectory.create("receive")) {
      ClientSettings settings =
          ClientSettings.oneOff(
              state.path(), interfaceName, Subscription.direct(from, directory), !noNack);
      Preserve wish = preserve ? Preserve.ALWAYS : noPreserve ? Preserve.NEVER : Preserve.IF_SENT;
      OneOffReception reception =
          new OneOffReception(settings, timeout, wish, spec.commandLine().getOut());
      return reception.run(ProcessLifetime.stopSignal()) ? 0 : 1;
    }
  }
}
