package org.evencast.cli.command;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.evencast.cli.process.ProcessLifetime;
import org.evencast.cli.process.Progress;
import org.evencast.cli.process.ScratchDirectory;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.status.Wording;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Durations;
import org.evencast.common.units.Rate;
import org.evencast.server.core.LinkSettings;
import org.evencast.server.intake.FileArguments;
import org.evencast.server.oneoff.OneOff;
import org.evencast.server.oneoff.Receivers;
import org.evencast.server.settings.Coding;
import org.evencast.server.settings.Destination;
import org.evencast.server.settings.LinkConfig;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Sends files once, with no configuration file. */
@Command(
    name = "send",
    sortOptions = false,
    description = {
      "Sends files once to those who run 'evencast receive', and leaves the files as they are.",
      "A directory arrives under its own name; DIR/. stands for its content alone.",
      "It prints the result of each receiver that it hears from, and exits with 1 if any lacks a file."
    },
    footer = {
      "",
      "Examples:",
      "  evencast send images/ --to 239.255.77.2:4701 --interface eth0 --receivers 3",
      "  evencast send a.nc --to 239.255.77.2:4701 --interface eth0 --rate 50Mb/s \\",
      "      --survive-loss 2%% --survive-outage 200ms"
    })
final class SendCommand implements Callable<Integer> {
  private static final long REDRAW_NS = 200_000_000;

  /** As many as a channel keeps track of. */
  private static final int MOST_RECEIVERS = 20_000;

  /** Above what any host can send. */
  private static final Rate NO_CEILING = Rate.parse("400 Gb/s");

  @Spec private CommandSpec spec;

  @Parameters(arity = "1..*", paramLabel = "FILE|DIR", description = "What to send.")
  private List<Path> paths;

  @Option(
      names = "--to",
      required = true,
      paramLabel = "GROUP:PORT",
      description = "The multicast group.")
  private GroupAddress to;

  @Option(
      names = {"-i", "--interface"},
      required = true,
      paramLabel = "IF",
      description = "The interface to send from.")
  private String interfaceName;

  @Option(
      names = "--rate",
      paramLabel = "RATE",
      description =
          "A fixed rate for all that is sent, as in 300Mb/s. Without it the rate follows the slowest receiver.")
  private @Nullable Rate rate;

  @Option(
      names = "--adapt",
      description = "Follow the slowest receiver, with --rate as the ceiling.")
  private boolean adapt;

  @Option(
      names = "--receivers",
      paramLabel = "N",
      description = "Wait for this many receivers first, and fail if fewer get the files.")
  private int expected;

  @Option(
      names = "--wait",
      paramLabel = "TIME",
      defaultValue = "1min",
      description = "How long to wait for them before sending to the others (default: 1min).")
  private Duration patience;

  @Option(
      names = "--linger",
      paramLabel = "TIME",
      defaultValue = "2s",
      description = "End once no repair was asked for in this long (default: 2s).")
  private Duration linger;

  @Mixin private ContentOptions content;

  @Option(names = "--ttl", paramLabel = "HOPS", description = "The hop limit (default: 16).")
  private int ttl = Destination.DEFAULT_TTL;

  @Option(
      names = "--dscp",
      paramLabel = "CLASS",
      description = "The class of service (default: 0).")
  private int dscp;

  @Option(names = "--no-offload", description = "Hand the kernel one packet at a time.")
  private boolean noOffload;

  private long drawnNs = System.nanoTime();

  @Override
  public Integer call() throws IOException {
    long ceiling = requireNonNullElse(rate, NO_CEILING).bitsPerSecond();
    LinkConfig link =
        LinkConfig.of(
            interfaceName, LinkSettings.oneOff(ceiling, adapt || rate == null), !noOffload);
    Destination destination = new Destination(to, ttl, dscp, false);
    Coding coding = coding(link, destination);
    FileArguments sources = content.find(paths);
    PrintWriter err = spec.commandLine().getErr();
    sources.skipped().forEach(line -> err.println("Skipping " + line));
    err.flush();
    CompletableFuture<Void> stop = ProcessLifetime.stopSignal();
    OneOff.Outcome outcome;
    long total = sources.bytes();
    Progress progress = new Progress(spec.commandLine().getOut());
    try (ScratchDirectory scratch = ScratchDirectory.create("send");
        OneOff sender = OneOff.open(scratch.path(), link, destination, coding)) {
      awaitReceivers(sender, stop);
      outcome =
          sender.send(
              content.files(sources, scratch.path()),
              linger,
              () -> {
                draw(progress, sender, total);
                return stop.isDone();
              });
    } finally {
      progress.clear();
    }
    return report(sources, outcome, link.settings().adapts());
  }

  /** Prints what was sent and who has it, and returns the exit status. */
  private int report(FileArguments sources, OneOff.Outcome outcome, boolean adapts) {
    PrintWriter out = spec.commandLine().getOut();
    PrintWriter err = spec.commandLine().getErr();
    Stream.concat(sources.refused().stream(), outcome.failures().stream())
        .forEach(line -> err.println("evencast: not sent: " + line));
    err.flush();
    out.printf(
        Locale.ROOT,
        "Sent %d of %d files (%s) in %d packets, %d of them repairs; stations heard from: %d%n",
        outcome.files(),
        sources.files().size() + sources.refused().size(),
        new ByteSize(sources.bytes()),
        outcome.packets(),
        outcome.repairPackets(),
        outcome.receivers().size());
    outcome.receivers().forEach(receiver -> out.println("  " + receiver.text()));
    int unheard = expected - outcome.receivers().size();
    if (unheard > 0) {
      out.printf(Locale.ROOT, "  %d of the %d expected: never heard from%n", unheard, expected);
    }
    out.flush();
    if (adapts && !outcome.steered()) {
      err.println(
          "evencast: no receiver reported what it can take, so the rate stayed low. One with --no-nack, or of release 1, needs a fixed --rate.");
      err.flush();
    }
    boolean arrived =
        unheard <= 0 && outcome.receivers().stream().noneMatch(Receivers.Result::failed);
    return arrived && sources.refused().isEmpty() && outcome.failures().isEmpty() ? 0 : 1;
  }

  private void awaitReceivers(OneOff sender, CompletableFuture<Void> stop) throws IOException {
    if (expected == 0) {
      return;
    }
    PrintWriter err = spec.commandLine().getErr();
    err.println("Waiting for " + (expected == 1 ? "1 receiver" : expected + " receivers"));
    err.flush();
    long heard = sender.awaitReceivers(expected, patience, stop::isDone);
    if (heard < expected) {
      err.println(
          "Only %d came within %s; sending all the same"
              .formatted(heard, Durations.format(patience)));
      err.flush();
    }
  }

  private void draw(Progress progress, OneOff sender, long total) {
    if (progress.isVisible() && System.nanoTime() - drawnNs >= REDRAW_NS) {
      drawnNs = System.nanoTime();
      long done = Math.min(sender.bytesPassed(), total);
      String note =
          done == total
              ? ", waiting for the receivers"
              : " at " + Wording.rate((double) sender.rate().bitsPerSecond());
      progress.show(List.of(Progress.bar(done, total) + " of " + new ByteSize(total) + note));
    }
  }

  private Coding coding(LinkConfig link, Destination destination) {
    try {
      require(
          link.rate().compareTo(LinkConfig.LOWEST_RATE) >= 0,
          "--rate must be at least " + LinkConfig.LOWEST_RATE);
      require(ttl >= 0 && ttl <= 255, "--ttl must be from 0 to 255");
      require(dscp >= 0 && dscp <= 63, "--dscp must be from 0 to 63");
      require(
          expected >= 0 && expected <= MOST_RECEIVERS,
          "--receivers must be from 0 to " + MOST_RECEIVERS);
      Coding coding = content.coding(link, destination);
      require(
          !coding.stock() || !(link.settings().adapts() || expected > 0),
          "plain NORM receivers do not report: give a fixed --rate, and no --receivers");
      return coding;
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), e.getMessage(), e);
    }
  }

  static void require(boolean condition, String message) {
    if (!condition) {
      throw new IllegalArgumentException(message);
    }
  }
}
