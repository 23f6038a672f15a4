package org.evencast.cli.files;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.evencast.cli.cluster.Clusters;
import org.evencast.cli.process.ConfigOption;
import org.evencast.cli.process.DaemonKind;
import org.evencast.client.ledger.LedgerReader;
import org.evencast.client.settings.ClientSettings;
import org.evencast.common.files.FileNames;
import org.evencast.common.status.Wording;
import org.evencast.server.receipts.FilesAtStation;
import org.evencast.server.settings.ServerConfig;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.FileListing;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Lists a client's ledger, or a server's queue and history. */
@Command(
    name = "files",
    sortOptions = false,
    description = "Lists what became of each file, whether or not the daemon runs.",
    footer = {
      "",
      "A station's states: pending, delivered, filtered, superseded, expired, withdrawn, lost, unknown.",
      "A server's states: queued, sending, sent, expired, unreadable, withdrawn, duplicate.",
      "",
      "Examples:",
      "  evencast files -c client.toml --state lost --since 24h",
      "  evencast files -c client.toml --json --follow --after 1041",
      "  evencast files -c server.toml --station prague --name '*IR_039*'",
      "  evencast files -c server.toml --state queued --sums"
    })
public final class FilesCommand implements Callable<Integer> {
  private static final List<String> CLIENT_STATES =
      List.of("pending", "delivered", "filtered", "superseded", "expired", "lost");

  /** The last two have a sum only where there are any. */
  private static final List<String> SELECTABLE =
      Stream.concat(CLIENT_STATES.stream(), Stream.of("withdrawn", "unknown")).toList();

  private static final int MOST_NAMED = 10;

  @Spec CommandSpec spec;

  @Mixin private ConfigOption config;

  @Mixin Selection selection;

  @Option(names = "--json", description = "Prints one JSON object a line.")
  boolean json;

  @Option(names = "--csv", description = "Prints CSV, with a header.")
  boolean csv;

  @Option(names = "--sums", description = "Prints only the sum for each state.")
  boolean sumsOnly;

  @Option(names = "--by-channel", description = "Prints only the sums, for each channel.")
  boolean byChannel;

  @Option(
      names = "--station",
      paramLabel = "NAME",
      description = "At a server: what became of each file at this station, by its receipts.")
  @Nullable String station;

  @Option(
      names = {"-f", "--follow"},
      description = "Prints a station's files as they are settled, and waits for more.")
  boolean follow;

  @Option(
      names = "--after",
      paramLabel = "CURSOR",
      description = "Prints the files that were settled after the one with this cursor.")
  @Nullable Long after;

  @Override
  public Integer call() throws IOException, InterruptedException {
    boolean feed = follow || after != null;
    sumsOnly |= byChannel;
    refuseIf(json && csv, "Choose either --json or --csv");
    refuseIf(feed && sumsOnly, "--sums does not go with --follow or --after");
    refuseIf(after != null && after < 0, "A cursor is not negative");
    boolean server = config.serverOrClient("a relay keeps no files") == DaemonKind.SERVER;
    refuseIf(feed && server, "--follow and --after need a station's configuration");
    refuseIf(station != null && !server, "--station needs a server's configuration");
    selection.checkStates(
        spec.commandLine(),
        station != null ? FilesAtStation.STATES : server ? FileListing.STATES : SELECTABLE);
    try {
      if (station != null) {
        listStation(ServerConfig.load(config.file()), station.strip());
      } else if (server) {
        listServer(ServerConfig.load(config.file()));
      } else if (feed) {
        follow(ClientSettings.load(config.file()).state());
      } else {
        listClient(ClientSettings.load(config.file()).state());
      }
    } finally {
      out().flush();
    }
    return 0;
  }

  private void listServer(ServerConfig server) throws IOException {
    // These two have a sum only where there are any.
    Sums sums =
        new Sums(
            FileListing.STATES.stream()
                .filter(
                    state -> !List.of(FileListing.WITHDRAWN, FileListing.DUPLICATE).contains(state))
                .toList());
    try (Catalogue catalogue = Clusters.catalogue(server)) {
      Consumer<FileLine> printer = printer(sums);
      FileListing.forEach(
          catalogue, selection::matchesChannel, file -> printer.accept(FileLine.of(file)));
    }
    printSums(sums);
    Clusters.roles(server).ifPresent(this::note);
  }

  private void listStation(ServerConfig server, String name) throws IOException {
    Sums sums = new Sums(List.of("delivered", "lost", "unknown"));
    try (Catalogue catalogue = Clusters.catalogue(server)) {
      FilesAtStation receipts = new FilesAtStation(catalogue, name);
      Consumer<FileLine> printer = printer(sums);
      FileListing.forEach(
          catalogue,
          selection::matchesChannel,
          file -> printer.accept(FileLine.of(receipts.atStation(file)).withoutLatency()));
      printSums(sums);
      if (!receipts.isKnown()) {
        Set<String> others = receipts.knownStations();
        note(
            FileNames.printable(
                "No station \"%s\" has reported to this server; a one-way station never does.%s"
                    .formatted(
                        name,
                        others.isEmpty()
                            ? ""
                            : " It knows " + Wording.list(others, MOST_NAMED) + ".")));
      }
    }
  }

  private void listClient(Path state) throws IOException {
    Sums sums = new Sums(CLIENT_STATES);
    try (LedgerReader ledger = LedgerReader.open(state)) {
      // Read first: a row that is pruned meanwhile must not count both as a row and in the totals.
      List<LedgerReader.Total> totals = ledger.prunedTotals();
      Consumer<FileLine> printer = printer(sums);
      ledger.forEach((stream, row) -> printer.accept(FileLine.of(stream, row)));
      long pruned = 0;
      for (LedgerReader.Total total : totals) {
        String channel = total.stream() == null ? "" : FileLine.channelOf(total.stream());
        if (selection.matchesState(total.state().word()) && selection.matchesChannel(channel)) {
          pruned += total.files();
          if (!selection.needsRows()) {
            sums.add(channel, total.state().word(), total.files(), total.bytes());
          }
        }
      }
      printSums(sums);
      if (pruned > 0 && (!sumsOnly || selection.needsRows())) {
        note(
            "Older rows were pruned to keep the database within its limit: %s, %s."
                .formatted(
                    Format.count(pruned),
                    selection.needsRows() ? "not searched" : "only in the sums"));
      }
      if (ledger.rebuiltMs() > 0) {
        note(
            "This ledger took the place of a damaged one at "
                + Instant.ofEpochMilli(ledger.rebuiltMs())
                + ".");
      }
    }
  }

  private void follow(Path state) throws IOException, InterruptedException {
    // Checking for an error also flushes, and ends the feed once its reader has gone.
    new Feed(state, after == null ? 0 : after)
        .read(printer(new Sums(CLIENT_STATES)), () -> !out().checkError() && follow);
  }

  /** Prints the header, and returns what prints and adds up each chosen line. */
  private Consumer<FileLine> printer(Sums sums) {
    out().print(sumsOnly ? "" : format().header());
    return line -> {
      if (selection.matches(line)) {
        sums.add(line.channel(), line.state(), line.count(), line.size());
        out().print(sumsOnly ? "" : format().line(line));
      }
    };
  }

  private void printSums(Sums sums) {
    if (byChannel) {
      out().print(format().sumsByChannel(sums));
    } else if (sumsOnly || format() == Format.TABLE) {
      out().print((sumsOnly ? "" : "\n") + format().sums(sums));
    }
  }

  private void note(String text) {
    out().flush();
    spec.commandLine().getErr().println(text);
  }

  private Format format() {
    return json ? Format.JSON : csv ? Format.CSV : Format.TABLE;
  }

  private PrintWriter out() {
    return spec.commandLine().getOut();
  }

  private void refuseIf(boolean wrong, String message) {
    if (wrong) {
      throw new ParameterException(spec.commandLine(), message);
    }
  }
}
