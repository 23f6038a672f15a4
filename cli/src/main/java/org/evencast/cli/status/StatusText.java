package org.evencast.cli.status;

import static org.evencast.common.files.FileNames.printable;
import static org.evencast.common.status.Wording.seconds;
import static org.evencast.common.status.Wording.share;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.evencast.client.handoff.TargetStatus;
import org.evencast.client.status.ClientStatus;
import org.evencast.common.status.Overview;
import org.evencast.common.status.Wording;
import org.evencast.probe.report.Table;
import org.evencast.server.status.ServerStatus;

/** A status as text for a terminal. */
public final class StatusText {
  private static final int MOST_LATE = 5;

  private final StringBuilder text = new StringBuilder();

  private StatusText() {}

  public static String of(StatusFinder.Found found) throws IOException {
    // The daemon may be of a later version than this command.
    ObjectMapper mapper =
        new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
    Overview overview = mapper.treeToValue(found.status().get("overview"), Overview.class);
    StatusText out = new StatusText();
    out.head(overview, found.page());
    if (overview.role().equals("server")) {
      out.server(mapper.treeToValue(found.status(), ServerStatus.class));
    } else {
      out.client(mapper.treeToValue(found.status(), ClientStatus.class));
    }
    out.table(
        overview.limits(),
        limit ->
            List.of(
                limit.name() + (limit.channel() == null ? "" : " of " + limit.channel()),
                amount(limit.used(), limit.unit()),
                amount(limit.limit(), limit.unit())),
        "LIMIT",
        "USED",
        "OF");
    return out.text.toString();
  }

  private void head(Overview overview, URI page) {
    line(
        "%s %s is %s, up %s; page at %s"
            .formatted(
                overview.role().equals("server") ? "Server" : "Station",
                overview.name(),
                overview.problems().isEmpty() ? "healthy" : "UNHEALTHY",
                seconds(Math.rint((overview.nowMs() - overview.startedMs()) / 1e3)),
                page));
    overview.problems().forEach(problem -> line("  problem: " + problem));
    overview.warnings().forEach(warning -> line("  warning: " + warning));
    line("");
    answer("Flow:   ", overview.flow());
    answer("Missing:", overview.missing());
    answer("Fault:  ", overview.fault());
  }

  private void server(ServerStatus status) {
    ServerStatus.Cluster cluster = status.cluster();
    if (cluster != null) {
      nodes(cluster);
    }
    channels(status);
    worstStations(status);
  }

  private void nodes(ServerStatus.Cluster cluster) {
    table(
        cluster.nodes(),
        node ->
            List.of(
                node.name() + (node.name().equals(cluster.node()) ? " (this one)" : ""),
                node.role(),
                seconds(node.lastSeenSeconds()),
                node.trouble().isEmpty() ? "-" : node.trouble()),
        "NODE",
        "ROLE",
        "LAST SEEN",
        "TROUBLE");
  }

  private void channels(ServerStatus status) {
    table(
        status.channels(),
        channel ->
            List.of(
                channel.name(),
                channel.state(),
                Wording.rate((double) channel.bitsPerSecond()),
                channel.queueFiles(),
                seconds(channel.queueAgeSeconds()),
                channel.sentFiles(),
                channel.stations(),
                share(channel.medianLoss())),
        "CHANNEL",
        "STATE",
        "RATE",
        "QUEUED",
        "OLDEST",
        "SENT",
        "STATIONS",
        "MEDIAN LOSS");
  }

  private void worstStations(ServerStatus status) {
    table(
        status.worstStations(),
        station ->
            List.of(
                station.name(),
                station.address(),
                station.state(),
                station.lastSeenSeconds() < 0 ? "-" : seconds(station.lastSeenSeconds()),
                station.lastSeenSeconds() < 0 ? "-" : share(station.loss()),
                station.roundTripSeconds() == 0 ? "-" : seconds(station.roundTripSeconds()),
                station.lastSeenSeconds() < 0
                    ? "-"
                    : share(Math.floor(station.completeness() * 1000) / 1000),
                Wording.size(station.repairBytes())),
        "STATION",
        "ADDRESS",
        "STATE",
        "LAST SEEN",
        "LOSS",
        "ROUND TRIP",
        "COMPLETE",
        "REPAIR");
    int all = status.stations().values().stream().mapToInt(Integer::intValue).sum();
    if (all > status.worstStations().size()) {
      line(
          "The worst %d of %s."
              .formatted(status.worstStations().size(), Wording.count(all, "station")));
    }
  }

  private void client(ClientStatus status) {
    table(
        status.channels(),
        channel ->
            List.of(
                channel.name(),
                channel.state(),
                Wording.rate((double) channel.bitsPerSecond()),
                channel.networkLost(),
                channel.hostDropped(),
                latency(channel.timeliness()),
                channel.timeliness().deadlineSeconds() == null
                    ? "-"
                    : channel.timeliness().lateFiles()),
        "CHANNEL",
        "STATE",
        "RATE",
        "LOST IN NETWORK",
        "DROPPED HERE",
        "LATENCY",
        "LATE");
    table(
        status.lost().causes(),
        loss -> List.of(loss.files(), Instant.ofEpochSecond(loss.latestMs() / 1000), loss.cause()),
        "LOST",
        "LATEST",
        "CAUSE");
    table(
        Objects.requireNonNullElse(
            status.outbox(), List.<TargetStatus>of()), // An older daemon has none.
        target ->
            List.of(
                target.target(),
                target.subscription(),
                target.state(),
                target.waiting(),
                target.waiting() == 0 ? "-" : seconds(target.oldestSeconds()),
                target.failed() + target.overflowed()),
        "HANDED ON TO",
        "SUBSCRIPTION",
        "STATE",
        "WAITING",
        "OLDEST",
        "FAILED");
    table(
        status.late().stream().limit(MOST_LATE).toList(),
        file -> List.of(seconds(file.latencySeconds()), file.channel(), file.name()),
        "TOOK",
        "CHANNEL",
        "LATE FILE");
    table(
        status.unsubscribed(),
        offer -> List.of(offer.channel(), offer.server(), offer.address()),
        "NOT SUBSCRIBED",
        "SERVER",
        "ADDRESS");
  }

  private void answer(String question, Overview.Answer answer) {
    line(question + " " + answer.headline() + ". " + answer.detail());
  }

  private <T> void table(List<T> rows, Function<T, List<Object>> cells, Object... headings) {
    if (!rows.isEmpty()) {
      Table table = new Table(headings);
      rows.forEach(
          row ->
              table.row(
                  cells.apply(row).stream().map(cell -> printable(cell.toString())).toArray()));
      text.append('\n').append(table);
    }
  }

  private void line(String line) {
    text.append(printable(line)).append('\n');
  }

  private static String latency(ClientStatus.Timeliness time) {
    Double median = time.medianSeconds();
    return median == null
        ? "-"
        : seconds(median)
            + (Objects.equals(time.clocksAgree(), true) ? " (clocks agree)" : " (corrected)");
  }

  private static String amount(long value, String unit) {
    return switch (unit) {
      case "B" -> Wording.size(value);
      case "b/s" -> Wording.rate((double) value);
      default -> Long.toString(value);
    };
  }
}
