package org.evencast.bench.histories;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.evencast.bench.simhost.World;
import org.evencast.client.ledger.CauseTexts;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.LedgerReader;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.server.store.FileListing;
import org.evencast.wire.StreamId;

/**
 * Reads a station's ledger: it must add up, and what it calls delivered must have been published.
 */
final class LedgerChecker {
  /** A row, and the stream that it belongs to. */
  record Entry(StreamId stream, LedgerRow row) {
    Product.Key key() {
      return new Product.Key(stream.channel(), String.valueOf(row.name()), row.size());
    }

    boolean covers(FileListing.File file) {
      Long number = file.file();
      return number != null
          && stream.channel().equals(file.channel())
          && row.file() <= number
          && number < row.endFile();
    }
  }

  private LedgerChecker() {}

  /** Returns the rows. */
  static List<Entry> check(World world, StationSite station, Set<Product.Key> produced)
      throws IOException {
    List<Entry> entries = new ArrayList<>();
    try (LedgerReader reader = LedgerReader.open(station.machine.files.getPath(Site.STATE))) {
      reader.forEach((stream, row) -> entries.add(new Entry(stream, row)));
    }
    Set<Product.Key> published =
        station.published.products().stream()
            .map(product -> product.key)
            .collect(Collectors.toSet());
    Map<StreamId, Long> ends = new HashMap<>();
    for (Entry entry : entries) {
      LedgerRow row = entry.row;
      if (row.state() == FileState.UNKNOWN) {
        continue;
      }
      Long end = ends.put(entry.stream, row.endFile());
      String fault = null;
      if (row.count() < 1 || (end != null && end != row.file())) {
        fault = "does not add up at";
      } else if (row.name() != null && !produced.contains(entry.key())) {
        fault = "names a file that nobody wrote in";
      } else if (row.state() == FileState.DELIVERED
          && !published.contains(entry.key())
          && !station.published.wasRestored()) {
        fault = "calls a file delivered that is not, in";
      } else if (row.state() == FileState.LOST && row.cause() == null) {
        fault = "gives no cause in";
      }
      if (fault != null) {
        world.fail("false ledger: that of " + station.machine.name + " " + fault + " " + entry);
      }
    }
    return entries;
  }

  /** A stream must not be taken for ended while its files are retained, even if they come later. */
  static void checkWriteOffs(
      World world, StationSite station, List<Entry> ledger, List<FileListing.File> listing) {
    for (Entry entry : ledger) {
      if (entry.row.state() == FileState.LOST
          && CauseTexts.STREAM_ENDED.equals(entry.row.cause())
          && listing.stream().anyMatch(file -> file.retained() && entry.covers(file))) {
        world.fail(
            "false ledger: " + station.machine.name + " writes off what is retained: " + entry);
      }
    }
  }
}
