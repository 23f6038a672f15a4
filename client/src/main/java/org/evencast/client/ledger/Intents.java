package org.evencast.client.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.evencast.wire.Description;
import org.evencast.wire.Sha256;

/** Decides which verified files are published, and records it before and after each rename. */
final class Intents {
  /** Makes a version its path's newest, and changes no row if there is a newer one. */
  static final String CLAIM =
      """
      INSERT INTO versions VALUES (?1, ?2, NULL)
      ON CONFLICT DO UPDATE SET version = ?2, orphan = NULL WHERE version <= ?2
      """;

  private final LedgerChange change;
  private final CopyJudge copies;
  private final MessageDigest digest = Sha256.newDigest();

  Intents(LedgerChange change) {
    this.change = change;
    copies = new CopyJudge(change);
  }

  List<Intent> intend(
      long stream, String server, Description description, int first, List<Arrival> arrivals)
      throws SQLException {
    long object = description.position().object();
    long from = description.position().file() + first;
    long to = from + arrivals.size();
    boolean last = to == description.end().file();
    StreamTiling tiling = new StreamTiling(change, stream);
    tiling.extend(description.position(), description.end());
    if (last) {
      change.sql.update("DELETE FROM partials WHERE stream = ? AND object = ?", stream, object);
    }

    List<Intent> intents = new ArrayList<>();
    OneCopyRule rule = change.rules.of(stream);
    tiling.carve(
        first == 0
            ? StreamTiling.Edge.between(description.position())
            : StreamTiling.Edge.inside(object, from),
        last ? StreamTiling.Edge.between(description.end()) : StreamTiling.Edge.inside(object, to),
        file -> object,
        lacking -> {
          Arrival arrival = arrivals.get((int) (lacking.file() - from));
          LedgerRow row =
              lacking.named(
                  arrival.name(), arrival.size(), arrival.queuedUs(), description.aheadUs());
          if (rule != null && !copies.admit(rule, row, arrival, description.resent())) {
            return;
          }
          if (arrival.directory() == null) {
            change.settle(row.placed(null, row.path()), arrival.state(), arrival.cause());
            copies.passedOver(row);
            return;
          }
          long key = pathKey(server, arrival.directory(), arrival.name());
          row = row.placed(arrival.directory(), key).in(FileState.PUBLISHING, null);
          if (claim(row)) {
            change.put(row);
            intents.add(intentOf(row));
          }
        });
    return intents;
  }

  /** One statement for each run of consecutive files. */
  void done(List<Intent> intents) throws SQLException {
    int start = 0;
    for (int end = 1; end <= intents.size(); end++) {
      Intent first = intents.get(start);
      if (end < intents.size()
          && intents.get(end).stream() == first.stream()
          && intents.get(end).file() == first.file() + end - start) {
        continue;
      }
      int changed =
          change.sql.update(
              """
              UPDATE files SET state = ?6, time_ms = ?1, cursor = ?2 + (file - ?4)
              WHERE stream = ?3 AND file >= ?4 AND file < ?4 + ?5 AND state = ?7
              """,
              change.nowMs,
              change.nextCursors(end - start),
              first.stream(),
              first.file(),
              end - start,
              FileState.DELIVERED.code(),
              FileState.PUBLISHING.code());
      change.count(first.stream(), FileState.DELIVERED, changed);
      start = end;
    }
    copies.published(intents);
  }

  void forgo(Intent intent, FileState state, String cause) throws SQLException {
    for (LedgerRow row : undo(List.of(intent))) {
      change.settle(row, state, cause);
      if (state == FileState.LOST) {
        copies.failed(row);
      } else {
        copies.passedOver(row);
      }
    }
  }

  List<Intent> confirm(List<Intent> intents) throws SQLException {
    List<Intent> newest = new ArrayList<>();
    for (LedgerRow row : rowsOf(intents)) {
      if (copies.isOvertaken(row)) {
        change.supersede(row);
        copies.passedOver(row);
      } else if (claim(row)) {
        newest.add(intentOf(row));
      }
    }
    return newest;
  }

  List<Intent> rename(Intent intent, String server, String name) throws SQLException {
    for (LedgerRow old : rowsOf(List.of(intent))) {
      LedgerRow row =
          old.named(name, old.size(), old.queuedUs(), old.aheadUs())
              .placed(intent.directory(), pathKey(server, intent.directory(), name));
      if (claim(row)) {
        change.put(row);
        return List.of(intentOf(row));
      }
    }
    return List.of();
  }

  /** The rows of the intents that are still open, with their directories taken out. */
  List<LedgerRow> undo(List<Intent> intents) throws SQLException {
    return rowsOf(intents).stream().map(row -> row.placed(null, row.path())).toList();
  }

  /** Every open intent, older versions first. Reads the whole table. */
  List<Intent> open() throws SQLException {
    return change
        .rows("WHERE state = ? ORDER BY queued_us, stream, file", FileState.PUBLISHING.code())
        .stream()
        .map(Intents::intentOf)
        .toList();
  }

  /** The key includes the server, because two servers' queue times cannot be compared. */
  private long pathKey(String server, String directory, String name) {
    String path = server + '\0' + directory + '/' + name;
    return ByteBuffer.wrap(digest.digest(path.getBytes(UTF_8))).getLong();
  }

  /** Makes the row its path's newest version, or else settles it as superseded. */
  private boolean claim(LedgerRow row) throws SQLException {
    boolean claimed = change.sql.update(CLAIM, row.path(), row.version()) > 0;
    if (!claimed) {
      change.supersede(row);
      copies.failed(row);
    }
    return claimed;
  }

  private List<LedgerRow> rowsOf(List<Intent> intents) throws SQLException {
    List<LedgerRow> rows = new ArrayList<>();
    for (Intent intent : intents) {
      rows.addAll(
          change.rows(
              "WHERE stream = ? AND file = ? AND state = ?",
              intent.stream(),
              intent.file(),
              FileState.PUBLISHING.code()));
    }
    return rows;
  }

  private static Intent intentOf(LedgerRow row) {
    return new Intent(
        row.stream(),
        row.object(),
        row.file(),
        Objects.requireNonNull(row.name()),
        Objects.requireNonNull(row.directory()));
  }
}
