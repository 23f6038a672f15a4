package org.evencast.server.receipts;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.evencast.common.db.Sql;
import org.evencast.common.util.Ranges;
import org.evencast.wire.WireException;
import org.evencast.wire.receipts.FileOutcome;
import org.evencast.wire.receipts.JournalReader;

/** What one station's journals say of each of a channel's files. */
final class FileReceipts {
  /**
   * The files from {@code from} to before {@code to} had this outcome at about this time, by the
   * station's clock.
   */
  record Receipt(FileOutcome outcome, long timeMs, long from, long to) {}

  private final TreeMap<Long, Receipt> byFirstFile = new TreeMap<>();
  private final Ranges answered = new Ranges();

  /** A file's first delivery prevails, and else the latest word on it. */
  private FileReceipts(List<Receipt> inOrder) {
    inOrder.stream()
        .filter(receipt -> receipt.outcome == FileOutcome.DELIVERED)
        .forEach(this::fillIn);
    for (int i = inOrder.size() - 1; i >= 0; i--) {
      fillIn(inOrder.get(i));
    }
  }

  static FileReceipts read(Sql sql, long channel, List<StoredAccount> accounts)
      throws SQLException {
    // After a restore from a backup, a number means another file in each stream.
    Map<Long, Ranges> filesByEpoch = new HashMap<>();
    new SentDays(channel)
        .read(sql)
        .forEach(
            sent ->
                filesByEpoch
                    .computeIfAbsent(sent.epoch(), epoch -> new Ranges())
                    .add(sent.first(), sent.end()));
    List<Receipt> receipts = new ArrayList<>();
    JournalReader.Visitor collector =
        new JournalReader.Visitor() {
          @Override
          public void settled(long epoch, FileOutcome outcome, long timeMs, long from, long to) {
            Ranges own =
                filesByEpoch.getOrDefault(epoch, new Ranges()).within(Math.max(0, from), to);
            for (int run = 0; run < own.runs(); run++) {
              receipts.add(new Receipt(outcome, timeMs, own.start(run), own.end(run)));
            }
          }
        };
    for (StoredAccount account : accounts) {
      for (byte[] page :
          sql.query(
              """
    SELECT entries, page FROM receipt_pages WHERE account = ?
    UNION ALL SELECT tail, page FROM accounts WHERE id = ? ORDER BY 2
    """,
              row -> row.getBytes(1),
              account.id(),
              account.id())) {
        try {
          new JournalReader().read(page, collector);
        } catch (WireException e) {
          throw new SQLException("the receipts of station " + account.name() + " are damaged", e);
        }
      }
    }
    return new FileReceipts(receipts);
  }

  Optional<Receipt> of(long file) {
    return Optional.ofNullable(byFirstFile.floorEntry(file))
        .map(Map.Entry::getValue)
        .filter(receipt -> file < receipt.to);
  }

  private void fillIn(Receipt receipt) {
    Ranges open = answered.absent(receipt.from, receipt.to);
    for (int run = 0; run < open.runs(); run++) {
      byFirstFile.put(
          open.start(run),
          new Receipt(receipt.outcome, receipt.timeMs, open.start(run), open.end(run)));
    }
    answered.add(receipt.from, receipt.to);
  }
}
