package org.evencast.server.receipts;

import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.FileListing;
import org.evencast.wire.receipts.FileOutcome;

/** Tells what became of the server's files at one station. Without a receipt, that is unknown. */
public final class FilesAtStation {
  /** A file that never left the server keeps the state that it has there. */
  public static final List<String> STATES =
      List.of(
          "delivered",
          "filtered",
          "superseded",
          "expired",
          "withdrawn",
          "lost",
          "unknown",
          "queued",
          FileListing.DUPLICATE);

  private static final List<String> LEFT_THE_SERVER = List.of("sending", "sent", "unreadable");

  /** Only for the channels on which the station has sent receipts. */
  private final Map<String, FileReceipts> receipts = new HashMap<>();

  private final Set<String> reportsOn = new HashSet<>();
  private final Set<String> knownStations = new TreeSet<>();

  public FilesAtStation(Catalogue catalogue, String station) throws IOException {
    List<StoredAccount> all = StoredAccount.all(catalogue);
    all.forEach(account -> knownStations.add(account.name()));
    Map<Long, List<StoredAccount>> byChannel =
        all.stream().collect(Collectors.groupingBy(StoredAccount::channel));
    for (Map.Entry<Long, String> channel : FileListing.channels(catalogue)) {
      List<StoredAccount> own =
          StoredAccount.named(byChannel.getOrDefault(channel.getKey(), List.of()), station);
      if (!own.isEmpty()) {
        reportsOn.add(channel.getValue());
      }
      if (own.stream().anyMatch(StoredAccount::hasJournal)) {
        receipts.put(
            channel.getValue(),
            catalogue.read(sql -> FileReceipts.read(sql, channel.getKey(), own)));
      }
    }
  }

  /** Whether the station has reported on any channel. */
  public boolean isKnown() {
    return !reportsOn.isEmpty();
  }

  /** The names of all stations that have reported. */
  public Set<String> knownStations() {
    return knownStations;
  }

  /**
   * The file with its state at the station. With a receipt, {@code sent} is when it came to that
   * state.
   */
  public FileListing.File atStation(FileListing.File file) {
    FileReceipts own = receipts.get(file.channel());
    Long number = file.file();
    FileReceipts.Receipt receipt =
        own == null || number == null ? null : own.of(number).orElse(null);
    if (receipt != null) {
      FileOutcome outcome = receipt.outcome();
      // A receipt's time is rounded, and the station's clock may be behind.
      long timeMs = Math.max(receipt.timeMs(), file.queued().toEpochMilli());
      return file.with(
          outcome.state, outcome.isLoss() ? outcome.cause : null, Instant.ofEpochMilli(timeMs));
    }
    if (!LEFT_THE_SERVER.contains(file.state())) {
      return file;
    }
    String cause =
        own != null
            ? "no receipt has come for it"
            : reportsOn.contains(file.channel())
                ? "the station sends no receipts"
                : "the station has not reported on this channel";
    return file.with("unknown", cause, file.sent());
  }
}
