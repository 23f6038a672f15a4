package org.evencast.cli.probe;

import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.evencast.cli.process.ProcessLifetime;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Rate;
import org.evencast.probe.report.Histogram;
import org.evencast.probe.report.ProbeReport;
import org.evencast.probe.workload.Generator;
import org.evencast.probe.workload.StandardWorkload;
import org.evencast.probe.workload.WorkloadFile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "generate",
    description = "Fills inboxes with the standard workload at a steady rate.")
final class ProbeGenerateCommand implements Callable<Integer> {
  @Spec CommandSpec command;

  @Parameters(paramLabel = "INBOX", arity = "1..*", description = "Directories, which take turns.")
  List<Path> inboxes;

  @Option(
      names = "--rate",
      required = true,
      paramLabel = "RATE",
      description = "Of the files' content, in all inboxes together.")
  Rate rate;

  @Option(
      names = "--time",
      paramLabel = "TIME",
      description = "How long to go on (default: 1min, or until --count).")
  @Nullable Duration time;

  @Option(names = "--count", paramLabel = "N", description = "How many files to make.")
  long count = Long.MAX_VALUE;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "The same seed gives the same files (default: a new one).")
  long seed = ThreadLocalRandom.current().nextInt(1 << 24);

  @Option(
      names = "--archives",
      description = "Add a 700 MB archive every three minutes, within the rate.")
  boolean archives;

  @Mixin ReportOptions output;

  private final LongSummaryStatistics sizes = new LongSummaryStatistics();
  private long archivesMade;

  @Override
  public Integer call() throws IOException {
    if (count < 1) {
      throw new ParameterException(command.commandLine(), "--count must be above zero");
    }
    Generator generator = ProbeCommand.checked(command, () -> new Generator(inboxes, rate));
    Duration usual = count == Long.MAX_VALUE ? Duration.ofMinutes(1) : Duration.ofDays(365);
    StandardWorkload workload = new StandardWorkload(seed);
    Histogram histogram = Histogram.ofCounts();
    long startNs = System.nanoTime();
    Iterator<WorkloadFile> files =
        Stream.generate(() -> next(workload, startNs)).limit(count).iterator();
    Thread generating = Thread.currentThread();
    CompletableFuture<Void> unused = ProcessLifetime.stopSignal().thenRun(generating::interrupt);
    try {
      generator.run(
          files,
          Objects.requireNonNullElse(time, usual),
          (file, inbox) -> {
            sizes.accept(file.size());
            histogram.add(file.size());
          });
    } catch (InterruptedException | ClosedByInterruptException signalled) {
      Thread.interrupted();
    } catch (IOException e) {
      throw new IOException(
          DiskErrors.describe(inboxes.get((int) (sizes.getCount() % inboxes.size())), e), e);
    }
    ProbeReport report = new ProbeReport("Generated");
    report.count("seed", "Seed", seed);
    report.count("files", "Files", sizes.getCount());
    report.add("bytes", sizes.getSum(), "Bytes", new ByteSize(sizes.getSum()));
    report.time("duration", "Duration", System.nanoTime() - startNs);
    report.histogram("size_histogram", "Files, by bytes", histogram);
    return output.show(command, report);
  }

  private WorkloadFile next(StandardWorkload workload, long startNs) {
    boolean due =
        archives && Duration.ofNanos(System.nanoTime() - startNs).toMinutes() / 3 > archivesMade;
    return due ? StandardWorkload.archive(seed * 1_000_000 + archivesMade++) : workload.next();
  }
}
