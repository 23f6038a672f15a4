package org.evencast.bench.histories;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.evencast.bench.simhost.World;
import org.evencast.client.ledger.CauseTexts;
import org.evencast.client.ledger.FileState;
import org.evencast.server.orders.QueueOrder.Action;
import org.evencast.server.store.FileListing;

/** Says what is still amiss after the faults have stopped. A history ends well once nothing is. */
final class RecoveryChecker {
  static final String NOT_DELIVERED = "not delivered: ";

  private final World world;

  private final DataCentre server;
  private final List<StationSite> stations;

  RecoveryChecker(World world, DataCentre server, List<StationSite> stations) {
    this.world = world;

    this.server = server;
    this.stations = stations;
  }

  Optional<String> firstComplaint() throws IOException {
    List<Site<?>> sites = new ArrayList<>(stations);
    sites.addAll(0, server.nodes);
    for (Site<?> site : sites) {
      List<String> problems = site.problems();
      if (!problems.isEmpty()) {
        return Optional.of("unhealthy: " + site.machine.name + " says " + problems);
      }
    }
    List<FileListing.File> listing =
        server.listing().stream()
            .filter(file -> !file.state().equals(FileListing.DUPLICATE))
            .toList();
    Optional<String> complaint =
        server
            .producer
            .waitingCopy()
            .map(path -> "not taken: " + path)
            .or(() -> aboutServer(listing));
    for (int i = 0; i < stations.size() && complaint.isEmpty(); i++) {
      complaint = aboutStation(stations.get(i), listing);
    }
    return complaint;
  }

  private Optional<String> aboutServer(List<FileListing.File> listing) {
    Set<Product.Key> listed = new HashSet<>();
    for (FileListing.File file : listing) {
      Product product = server.producer.products().get(DataCentre.keyOf(file));
      if (product == null
          || (!product.mayRepeat
              && copies(product, listing).count()
                  > 1 + server.queue.timesOrdered(Action.RESEND, product.key))) {
        return Optional.of("false listing: the server lists a file too many: " + file);
      }
      listed.add(product.key);
      boolean excused = file.state().equals("unreadable") && (product.damaged || !product.owed);
      if (!excused
          && (!List.of("sent", "expired", FileListing.WITHDRAWN).contains(file.state())
              || file.file() == null)) {
        return Optional.of("not sent: " + file);
      }
    }
    return server.producer.products().values().stream()
        .filter(product -> product.owed && !listed.contains(product.key))
        .findFirst()
        .map(product -> "silent loss: the server does not list " + product);
  }

  /** A withdrawn file is no copy, since its producer may bring it again. */
  private static Stream<FileListing.File> copies(Product product, List<FileListing.File> listing) {
    return listing.stream()
        .filter(
            file ->
                DataCentre.keyOf(file).equals(product.key)
                    && !file.state().equals(FileListing.WITHDRAWN));
  }

  /**
   * A withdrawn file is recorded as such and not published, and a resent one is published again.
   */
  private Optional<String> aboutOrders(
      StationSite station,
      FileListing.File file,
      List<LedgerChecker.Entry> rows,
      List<FileListing.File> listing) {
    Product product =
        Objects.requireNonNull(server.producer.products().get(DataCentre.keyOf(file)));
    if (server.wentBack() || station.published.wasRestored()) {
      return Optional.empty();
    }
    boolean withdrawn = file.state().equals(FileListing.WITHDRAWN);
    for (LedgerChecker.Entry entry : rows) {
      FileState state = entry.row().state();
      if (state == (withdrawn ? FileState.EXPIRED : FileState.WITHDRAWN)) {
        return Optional.of(
            "false ledger: " + station.machine.name + " has " + entry + " for " + file);
      }
    }
    long times = station.published.timesPublished(product);
    boolean isOnlyVersion =
        server.producer.products().values().stream().filter(product::isVersionOf).count() == 1;
    long owed =
        isOnlyVersion && !product.damaged && station.plan.asking() != Plan.Asking.NOT_AT_ALL
            ? copies(product, listing)
                .filter(copy -> copy.retained() && copy.state().equals("sent"))
                .count()
            : 0;
    if (times > copies(product, listing).count()) {
      return Optional.of("order not followed: " + station.machine.name + " has published " + file);
    }
    return times < owed
        ? Optional.of(
            NOT_DELIVERED
                + station.machine.name
                + " lacks a copy of "
                + file
                + "; its ledger has "
                + rows)
        : Optional.empty();
  }

  private Optional<String> aboutStation(StationSite station, List<FileListing.File> listing)
      throws IOException {
    String name = station.machine.name;
    List<LedgerChecker.Entry> ledger =
        LedgerChecker.check(world, station, server.producer.products().keySet());
    for (LedgerChecker.Entry entry : ledger) {
      if (!entry.row().state().isSettled()) {
        return Optional.of("still pending: at " + name + ", " + entry);
      }
    }
    List<Product> published = station.published.products();
    for (FileListing.File file : listing) {
      if (!station.follows(file.channel())) {
        continue;
      }
      Product product =
          Objects.requireNonNull(server.producer.products().get(DataCentre.keyOf(file)));
      boolean arrived =
          published.stream()
              .anyMatch(
                  other ->
                      other.isVersionOf(product)
                          && (other.serial >= product.serial || !server.knowsOrder()));
      List<LedgerChecker.Entry> rows = ledger.stream().filter(entry -> entry.covers(file)).toList();
      if (!arrived
          && file.retained()
          && file.state().equals("sent")
          && !product.damaged
          && !(server.wentBackTwice() && admitsLack(ledger, rows, file))
          && station.plan.asking() != Plan.Asking.NOT_AT_ALL) {
        return Optional.of(NOT_DELIVERED + name + " lacks " + file + "; its ledger has " + rows);
      }
      if (!arrived && !station.plan.joinsLate() && !admitsLack(ledger, rows, file)) {
        return Optional.of("silent loss: " + name + " lacks " + file + "; its ledger has " + rows);
      }
      Optional<String> complaint = aboutOrders(station, file, rows, listing);
      if (complaint.isPresent()) {
        return complaint;
      }
    }
    return aboutDestination(station, published, ledger);
  }

  private static boolean admitsLack(
      List<LedgerChecker.Entry> ledger, List<LedgerChecker.Entry> rows, FileListing.File file) {
    return rows.stream()
            .anyMatch(
                entry ->
                    EnumSet.of(FileState.LOST, FileState.EXPIRED, FileState.WITHDRAWN)
                            .contains(entry.row().state())
                        || CauseTexts.FILTERED.equals(entry.row().cause()))
        || ledger.stream()
            .anyMatch(
                entry ->
                    entry.row().state() == FileState.UNKNOWN
                        && entry.stream().channel().equals(file.channel()));
  }

  /** A command that has failed for good is not repeated once a later version's has succeeded. */
  private static boolean isDecoded(StationSite station, List<Product> published, Product product) {
    return station.user.hasDecoded(product.key)
        || (station.user.hasFailed(product.key)
            && published.subList(published.indexOf(product), published.size()).stream()
                .anyMatch(
                    later -> later.isVersionOf(product) && station.user.hasDecoded(later.key)));
  }

  private static Optional<String> aboutDestination(
      StationSite station, List<Product> published, List<LedgerChecker.Entry> ledger)
      throws IOException {
    String name = station.machine.name;
    Set<Product.Key> recorded =
        ledger.stream()
            .filter(entry -> entry.row().state() == FileState.DELIVERED)
            .map(LedgerChecker.Entry::key)
            .collect(Collectors.toSet());
    Map<Path, Product> latest = new LinkedHashMap<>();
    for (Product product : published) {
      latest.put(
          station.machine.files.getPath(
              station.shelves.pathOf(product.key.channel(), product.key.name())),
          product);
      if (!station.published.wasRestored() && !recorded.contains(product.key)) {
        return Optional.of(
            "false ledger: " + name + " has published " + product + ", and does not say so");
      }
      if (station.plan.use().hasCommand()
          && recorded.contains(product.key)
          && !isDecoded(station, published, product)) {
        return Optional.of("not handed on: " + product + " at " + name);
      }
    }
    for (Map.Entry<Path, Product> file : latest.entrySet()) {
      if (station.forwarded != null && recorded.contains(file.getValue().key)) {
        Optional<String> complaint = station.forwarded.complaint(file.getValue());
        if (complaint.isPresent()) {
          return complaint;
        }
      }
      if (station.plan.use() == Plan.Use.KEPT
          && !(Files.exists(file.getKey())
              && Arrays.equals(Files.readAllBytes(file.getKey()), file.getValue().content))) {
        return Optional.of("silent loss: " + file.getValue() + " is not in its place at " + name);
      }
    }
    return Optional.empty();
  }
}
