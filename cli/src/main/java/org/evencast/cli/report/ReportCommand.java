package org.evencast.cli.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.evencast.cli.cluster.Clusters;
import org.evencast.cli.files.TimeArgument;
import org.evencast.cli.process.ConfigOption;
import org.evencast.cli.process.DaemonKind;
import org.evencast.client.receipts.StationTotals;
import org.evencast.client.settings.ClientSettings;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.util.Glob;
import org.evencast.server.access.Roster;
import org.evencast.server.receipts.StationDays;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.ServerConfig;
import org.evencast.server.store.Catalogue;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Reports on each station and channel, from the daily totals of a server or a station. */
@Command(
    name = "report",
    sortOptions = false,
    description =
        "Reports availability, losses, timeliness and outages for each station and channel.",
    footer = {
      "",
      "It covers whole UTC days, by default the last 30. Totals are kept for 400 days.",
      "",
      "Examples:",
      "  evencast report -c server.toml --since 2025-01-01 --until 2025-02-01 --html january.html",
      "  evencast report -c client.toml --since 7d --json"
    })
public final class ReportCommand implements Callable<Integer> {
  @Spec CommandSpec spec;
  @Mixin private ConfigOption config;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      converter = TimeArgument.class,
      description = "From the day of this time on: 7d, 2025-01-25T22:30Z, or a UTC date.")
  @Nullable Instant since;

  @Option(
      names = "--until",
      paramLabel = "TIME",
      converter = TimeArgument.class,
      description = "Up to the day that ends at or after this time. A date means its start.")
  @Nullable Instant until;

  @Option(
      names = "--station",
      paramLabel = "NAME",
      description = "Only this station; * stands for any text and ? for one character.")
  List<String> stations = new ArrayList<>();

  @Option(
      names = "--channel",
      paramLabel = "NAME",
      description = "Only this channel; takes * and ?.")
  List<String> channels = new ArrayList<>();

  @Option(names = "--json", description = "Prints one JSON object a line.")
  boolean json;

  @Option(names = "--csv", description = "Prints CSV, with a header.")
  boolean csv;

  @Option(names = "--html", paramLabel = "FILE", description = "Writes one page with plots.")
  @Nullable Path html;

  @Override
  public Integer call() throws IOException {
    if ((json && csv) || (html != null && (json || csv))) {
      throw new ParameterException(spec.commandLine(), "Choose one of --json, --csv and --html");
    }
    ReportPeriod period = ReportPeriod.of(since, until, Instant.now());
    if (period.firstDay() > period.lastDay()) {
      throw new ParameterException(
          spec.commandLine(),
          until == null
              ? "--since is in the future"
              : "--since must be before --until, and a date means its start");
    }
    boolean server = config.serverOrClient("a relay keeps no totals") == DaemonKind.SERVER;
    List<ReportRow> rows =
        (server ? atServer(period) : atStation(period))
            .filter(row -> matches(stations, row.station()) && matches(channels, row.channel()))
            .sorted(ReportRow.BY_NAME)
            .toList();
    if (html != null) {
      write(html, ReportPage.of(period, rows));
    } else {
      spec.commandLine()
          .getOut()
          .print(
              json
                  ? ReportRecords.json(period, rows)
                  : csv ? ReportRecords.csv(period, rows) : ReportText.of(period, rows));
      spec.commandLine().getOut().flush();
    }
    if (rows.isEmpty()) {
      spec.commandLine()
          .getErr()
          .println(
              !stations.isEmpty() || !channels.isEmpty()
                  ? "No station and channel match."
                  : server
                      ? "No station has reported, and none is expected."
                      : "The station has heard no channel yet.");
    }
    return 0;
  }

  private Stream<ReportRow> atServer(ReportPeriod period) throws IOException {
    ServerConfig server = ServerConfig.load(config.file());
    try (Catalogue catalogue = Clusters.catalogue(server)) {
      return StationDays.read(catalogue, expected(server), period.firstDay(), period.lastDay())
          .stream()
          .map(each -> ReportRow.of(each.station(), each.server(), each.channel(), each.days()));
    }
  }

  private Stream<ReportRow> atStation(ReportPeriod period) throws IOException {
    ClientSettings station = ClientSettings.load(config.file());
    return StationTotals.read(station.state(), period.firstDay(), period.lastDay()).stream()
        .map(each -> ReportRow.of(station.name(), each.server(), each.channel(), each.days()));
  }

  /**
   * By channel, the stations that the settings or its roster name. A one-way station is known in no
   * other way.
   */
  private static Map<String, Set<String>> expected(ServerConfig server) throws IOException {
    Map<String, Set<String>> expected = new HashMap<>();
    for (ChannelConfig channel : server.channels()) {
      Set<String> names =
          server.stations().stream()
              .filter(rule -> !rule.isAddress() && rule.expects(channel.name()))
              .map(ServerConfig.StationRule::station)
              .collect(Collectors.toCollection(TreeSet::new));
      Path roster = channel.access().stations();
      try {
        names.addAll(roster == null ? Set.of() : Roster.read(roster).names().values());
      } catch (IOException e) {
        throw new IOException(
            "channel "
                + channel.name()
                + ": stations: "
                + DiskErrors.describe(Objects.requireNonNull(roster), e),
            e);
      }
      expected.put(channel.name(), names);
    }
    return expected;
  }

  private static void write(Path file, String page) throws IOException {
    try {
      Files.writeString(file, page);
    } catch (IOException e) {
      throw new IOException("Cannot write the report: " + DiskErrors.describe(file, e), e);
    }
  }

  private static boolean matches(List<String> globs, String name) {
    return globs.isEmpty() || globs.stream().anyMatch(glob -> Glob.matches(glob, name));
  }
}
