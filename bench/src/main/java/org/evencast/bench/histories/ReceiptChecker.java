package org.evencast.bench.histories;

import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.evencast.bench.simhost.World;
import org.evencast.client.ledger.FileState;
import org.evencast.client.receipts.StationTotals;
import org.evencast.server.receipts.FilesAtStation;
import org.evencast.server.receipts.StationDays;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.FileListing;
import org.evencast.wire.receipts.DayTotals;
import org.evencast.wire.receipts.FileOutcome;

/** Compares what the server says of each station, from its receipts, with what happened there. */
final class ReceiptChecker {
  private static final List<String> STATES =
      List.of("delivered", "lost", "filtered", "superseded", "expired", "withdrawn", "unknown");

  private final World world;
  private final DataCentre server;

  ReceiptChecker(World world, DataCentre server) {
    this.world = world;
    this.server = server;
  }

  /** At any time: a file that the server calls delivered has been published. */
  void checkClaims(StationSite station, List<FileListing.File> listing) throws IOException {
    if (listing.isEmpty() || station.published.wasRestored()) {
      return;
    }
    Set<Product.Key> published =
        station.published.products().stream()
            .map(product -> product.key)
            .collect(Collectors.toSet());
    try (Catalogue catalogue = server.openCatalogue()) {
      FilesAtStation receipts = new FilesAtStation(catalogue, station.plan.name());
      for (FileListing.File file : listing) {
        if (receipts.atStation(file).state().equals("delivered")
            && !published.contains(DataCentre.keyOf(file))) {
          world.fail("false receipt: " + station.machine.name + " never got " + file);
        }
      }
    }
  }

  /**
   * Once all is calm: the server knows what the ledger does, and both ends have the same totals.
   */
  Optional<String> firstComplaint(List<StationSite> stations) throws IOException {
    try (Catalogue catalogue = server.openCatalogue()) {
      List<StationDays> told = StationDays.read(catalogue, Map.of(), 0, Long.MAX_VALUE);
      for (StationSite station : stations) {
        List<LedgerChecker.Entry> ledger =
            LedgerChecker.check(world, station, server.producer.products().keySet());
        List<StationTotals> own =
            StationTotals.read(station.machine.files.getPath(Site.STATE), 0, Long.MAX_VALUE);
        Optional<String> complaint = aboutOwnTotals(station, own, ledger);
        if (complaint.isEmpty() && station.plan.asking().reports()) {
          FilesAtStation receipts = new FilesAtStation(catalogue, station.plan.name());
          List<FileListing.File> listing = server.listing();
          complaint =
              aboutFiles(station, receipts, listing, ledger)
                  .or(() -> aboutTotals(station, own, told, ledger));
        }
        if (complaint.isPresent()) {
          return complaint;
        }
      }
    }
    return Optional.empty();
  }

  private static Optional<String> aboutOwnTotals(
      StationSite station, List<StationTotals> own, List<LedgerChecker.Entry> ledger) {
    Map<String, Long> counted = new TreeMap<>();
    Map<String, Long> recorded = new TreeMap<>();
    own.forEach(
        channel ->
            counts(channel.days())
                .forEach((state, files) -> counted.put(channel.channel() + " " + state, files)));
    ledger.stream()
        .filter(entry -> entry.row().count() > 0)
        .forEach(
            entry ->
                recorded.merge(
                    entry.stream().channel() + " " + entry.row().state().word(),
                    entry.row().count(),
                    Long::sum));
    return counted.equals(recorded)
        ? Optional.empty()
        : Optional.of(
            "false totals: "
                + station.machine.name
                + " counts "
                + counted
                + ", and its ledger has "
                + recorded);
  }

  /** After the server has gone back, a number may stand for several files. */
  private Optional<String> aboutFiles(
      StationSite station,
      FilesAtStation receipts,
      List<FileListing.File> listing,
      List<LedgerChecker.Entry> ledger) {
    for (FileListing.File file : listing) {
      String told = receipts.atStation(file).state();
      for (LedgerChecker.Entry entry : ledger) {
        boolean same = entry.covers(file) && !server.wentBack();
        boolean deliveredBefore = told.equals("delivered") && station.published.wasRestored();
        if (same && !told.equals(entry.row().state().word()) && !deliveredBefore) {
          return Optional.of(
              "no receipt: the server says "
                  + told
                  + " of "
                  + file
                  + ", and "
                  + station.machine.name
                  + " has "
                  + entry);
        }
      }
    }
    return Optional.empty();
  }

  private Optional<String> aboutTotals(
      StationSite station,
      List<StationTotals> own,
      List<StationDays> told,
      List<LedgerChecker.Entry> ledger) {
    Set<String> names =
        Set.of(station.plan.name(), Keys.STATIONS.get(station.plan.index()).identity().toString());
    for (StationTotals channel : own) {
      Map<String, String> atServer = new TreeMap<>();
      // A station cannot count the files of a stream that it has never heard of.
      boolean saysSo =
          ledger.stream()
              .anyMatch(
                  entry ->
                      entry.row().state() == FileState.UNKNOWN
                          && entry.stream().channel().equals(channel.channel()));
      boolean withUnknown = !server.wentBack() && !station.plan.joinsLate() && !saysSo;
      told.stream()
          .filter(
              each -> names.contains(each.station()) && each.channel().equals(channel.channel()))
          .forEach(each -> atServer.putAll(describe(each.days(), withUnknown)));
      Map<String, String> atStation = describe(channel.days(), withUnknown);
      if (!atServer.equals(atStation)) {
        return Optional.of(
            "reports differ: of "
                + station.machine.name
                + " on "
                + channel.channel()
                + " the server has "
                + atServer
                + ", not "
                + atStation);
      }
    }
    return Optional.empty();
  }

  private static Map<String, Long> counts(Map<Long, DayTotals> days) {
    DayTotals sum = new DayTotals();
    days.values().forEach(sum::add);
    Map<String, Long> counts = new TreeMap<>();
    STATES.forEach(state -> counts.put(state, sum.files(outcome -> outcome.state.equals(state))));
    counts.values().removeIf(files -> files == 0);
    return counts;
  }

  /** By day, all that its totals hold. */
  private static Map<String, String> describe(Map<Long, DayTotals> days, boolean withUnknown) {
    Map<String, String> described = new TreeMap<>();
    days.forEach(
        (day, totals) -> {
          DayTotals copy = new DayTotals();
          copy.add(totals);
          if (!withUnknown) {
            copy.count(FileOutcome.UNKNOWN, -copy.files(FileOutcome.UNKNOWN));
          }
          if (!Arrays.equals(copy.encode(), new DayTotals().encode())) {
            described.put(
                "day " + day,
                counts(Map.of(day, copy)) + " " + HexFormat.of().formatHex(copy.encode()));
          }
        });
    return described;
  }
}
