package org.evencast.cli.files;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.evencast.cli.process.ConfigOption;
import org.evencast.cli.process.DaemonKind;
import org.evencast.client.catchup.RefetchRequests;
import org.evencast.client.ledger.CauseTexts;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.LedgerReader;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.client.settings.ClientSettings;
import org.evencast.common.host.SystemHost;
import org.evencast.wire.StreamId;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Has a client ask again for chosen files. */
@Command(
    name = "refetch",
    sortOptions = false,
    description = {
      "Asks again for files that the server still retains, by catch-up or else by NACK.",
      "It chooses lost files, and delivered or filtered ones too if they are named. A filtered file is chosen only if the subscription now wants it. The daemon takes the request up within a second, or when it next starts."
    },
    footer = {
      "",
      "Examples:",
      "  evencast refetch -c client.toml --channel seviri --since 1h",
      "  evencast refetch -c client.toml 'H-000-MSG3*202501252230*'"
    })
public final class RefetchCommand implements Callable<Integer> {
  private static final List<String> STATES = List.of("lost", "delivered", "filtered");

  @Spec CommandSpec spec;

  @Mixin private ConfigOption config;

  @Mixin Selection selection;

  @Parameters(paramLabel = "NAME", description = "The same as --name.")
  List<String> names = new ArrayList<>();

  @Option(names = "--dry-run", description = "Lists the files, and asks for nothing.")
  boolean dryRun;

  @Override
  public Integer call() throws IOException {
    ClientSettings settings = readSettings();
    selection.checkStates(spec.commandLine(), STATES);
    selection.names.addAll(names);
    if (selection.states.isEmpty()) {
      selection.states.addAll(selection.names.isEmpty() ? List.of("lost") : STATES);
    }
    PrintWriter out = spec.commandLine().getOut();
    try (LedgerReader ledger = LedgerReader.open(settings.state())) {
      Map<Long, Long> retained = ledger.retained();
      List<LedgerRow> wanted = new ArrayList<>();
      List<LedgerRow> gone = new ArrayList<>();
      List<LedgerRow> unwanted = new ArrayList<>();
      ledger.forEach(
          (stream, row) -> {
            FileLine line = FileLine.of(stream, row);
            if (!selection.matches(line) || isSecondCopy(row)) {
              return;
            }
            if (isStillFiltered(settings, stream, row)) {
              unwanted.add(row);
            } else {
              boolean kept = row.endObject() > retained.getOrDefault(row.stream(), Long.MAX_VALUE);
              (kept ? wanted : gone).add(row);
              out.print(dryRun && kept ? Format.TABLE.line(line) : "");
            }
          });
      if (wanted.isEmpty() && gone.isEmpty() && !unwanted.isEmpty()) {
        throw new IOException(
            "The subscription still leaves out the "
                + count(unwanted)
                + " chosen: change its include or exclude, and reload, first");
      }
      if (wanted.isEmpty() && (!gone.isEmpty() || !selection.names.isEmpty())) {
        throw new IOException(
            gone.isEmpty()
                ? "No " + String.join(" or ", selection.states) + " file in the ledger matches"
                : "The server no longer retains the " + count(gone) + " chosen");
      }
      if (!wanted.isEmpty() && !dryRun) {
        new RefetchRequests(settings.state())
            .submit(ledger.stationId(), wanted, SystemHost.INSTANCE.random());
      }
      out.println((dryRun ? "Would ask again for " : "Asked again for ") + count(wanted) + ".");
      if (!gone.isEmpty()) {
        out.println("The server no longer retains " + count(gone) + " more.");
      }
      if (!unwanted.isEmpty()) {
        out.println("The subscription still leaves out " + count(unwanted) + " more.");
      }
    }
    return 0;
  }

  /** Filtered for another reason than its name, such as that another feed has brought it. */
  private static boolean isSecondCopy(LedgerRow row) {
    return row.state() == FileState.FILTERED
        && !CauseTexts.FILTERED.equals(row.cause())
        && !CauseTexts.EXISTS.equals(row.cause());
  }

  private static boolean isStillFiltered(ClientSettings settings, StreamId stream, LedgerRow row) {
    String name = row.name();
    return row.state() == FileState.FILTERED
        && name != null
        && settings
            .subscriptions()
            .of(stream)
            .filter(subscription -> !subscription.handling().wants(name))
            .isPresent();
  }

  private ClientSettings readSettings() throws IOException {
    if (config.kind() != DaemonKind.CLIENT) {
      throw new ParameterException(
          spec.commandLine(), config.file() + " is not a station's configuration");
    }
    ClientSettings settings = ClientSettings.load(config.file());
    if (!settings.nack() && settings.catchUp() == null) {
      throw new IOException(
          "This station has no way to ask: 'nack' is false, and no 'catch-up' URL is set");
    }
    return settings;
  }

  private static String count(List<LedgerRow> rows) {
    return Format.count(rows.stream().mapToLong(LedgerRow::count).sum());
  }
}
