package org.evencast.cli.command;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.evencast.cli.demo.Demo;
import org.evencast.cli.demo.DemoFiles;
import org.evencast.cli.demo.FailoverDemo;
import org.evencast.cli.process.Logging;
import org.evencast.cli.process.ProcessLifetime;
import org.evencast.cli.process.ScratchDirectory;
import org.evencast.common.units.Rate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "demo",
    description = {
      "Runs a server and two stations over loopback multicast, with induced packet loss.",
      "Nothing leaves this host, and nothing is left behind."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  evencast demo",
      "  evencast demo ~/Pictures --rate 500Mb/s",
      "  evencast demo --cluster"
    })
final class DemoCommand implements Callable<Integer> {
  private static final Rate LOWEST_RATE = Rate.parse("1 Mb/s");

  @Spec private CommandSpec spec;

  @Parameters(
      arity = "0..1",
      paramLabel = "DIR",
      description = "Send copies of these files, in place of generated ones.")
  private @Nullable Path directory;

  @Option(
      names = "--rate",
      paramLabel = "RATE",
      defaultValue = "200Mb/s",
      description = "The server's rate (default: ${DEFAULT-VALUE}).")
  private Rate rate;

  @Option(
      names = "--cluster",
      description =
          "Run two nodes as one server, and kill the one that sends. Needs PostgreSQL and MinIO installed.")
  private boolean cluster;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (directory != null && !Files.isDirectory(directory)) {
      throw new ParameterException(spec.commandLine(), directory + " is not a directory");
    }
    if (rate.compareTo(LOWEST_RATE) < 0) {
      throw new ParameterException(spec.commandLine(), "--rate must be at least " + LOWEST_RATE);
    }
    if (cluster && directory != null) {
      throw new ParameterException(spec.commandLine(), "--cluster sends generated files: omit DIR");
    }
    Logging.errorsOnly();
    DemoFiles files = directory == null ? DemoFiles.generated() : DemoFiles.copiesOf(directory);
    Future<?> stop = ProcessLifetime.stopSignal();
    try (ScratchDirectory scratch = ScratchDirectory.create("demo")) {
      PrintWriter out = spec.commandLine().getOut();
      boolean passed =
          cluster
              ? new FailoverDemo(scratch.path(), files, rate, Main.class, out).run(stop)
              : new Demo(scratch.path(), files, rate, out).run(stop);
      return passed ? 0 : 1;
    }
  }
}
