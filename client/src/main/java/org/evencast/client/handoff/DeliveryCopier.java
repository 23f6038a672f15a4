package org.evencast.client.handoff;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.LedgerFollower;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.client.ledger.PathText;
import org.evencast.client.publish.StreamSubscriptions;
import org.evencast.client.settings.Subscription;
import org.evencast.common.db.Database;
import org.evencast.common.db.Sql;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies each delivery once from the ledger's feed into the tables of waiting commands and retained
 * files, because the ledger may prune its row before that work is done.
 */
final class DeliveryCopier {
  private static final Logger LOG = LoggerFactory.getLogger(DeliveryCopier.class);

  /** Commands that may wait: some 300 MB. Past it the rest wait in the ledger, until pruned. */
  private static final long MAX_WAITING = 1_000_000;

  private static final Pattern UP_TO_THIRD_DIGIT = Pattern.compile("(?:\\D*+\\d){3}");

  private record Delivered(
      LedgerRow row,
      Subscription subscription,
      String channel,
      String path,
      @Nullable String identity,
      int datedLevels) {}

  private final FileSystem files;
  private final Database database;
  private final LedgerFollower follower;
  private final StreamSubscriptions subscriptions;

  /** Goes on where the last run stopped. */
  DeliveryCopier(
      FileSystem files,
      Database database,
      LedgerFollower follower,
      StreamSubscriptions subscriptions)
      throws IOException {
    this.files = files;
    this.database = database;
    this.follower = follower;
    this.subscriptions = subscriptions;
    follower.moveTo(
        Math.min(follower.end(), database.call(sql -> sql.queryLong("SELECT cursor FROM feed"))));
  }

  /** The first run begins with the next delivery. */
  static void beginUnlessBegun(Database database, Path state) throws IOException {
    try (LedgerFollower ledger = new LedgerFollower(state, 0)) {
      long end = ledger.end();
      database.call(
          sql ->
              sql.update("INSERT INTO feed SELECT ? WHERE NOT EXISTS (SELECT 1 FROM feed)", end));
    }
  }

  /** Copies one page. Returns whether there was any. */
  boolean step() throws IOException {
    if (isFull()) {
      return false;
    }
    List<LedgerFollower.Event> events =
        follower.next(
            upTo ->
                LOG.warn(
                    "The ledger has dropped deliveries before their on-file or retention was noted"));
    if (events.isEmpty()) {
      return false;
    }
    List<Delivered> deliveries = new ArrayList<>();
    for (LedgerFollower.Event event : events) {
      LedgerRow row = event.row();
      Subscription subscription = subscriptions.of(event.stream()).orElse(null);
      if (subscription != null && row.state() == FileState.DELIVERED) {
        String path = row.directory() + "/" + row.name();
        String identity = subscription.handling().retains() ? identity(path, row) : null;
        deliveries.add(
            new Delivered(
                row,
                subscription,
                subscription.nameOf(event.stream()),
                path,
                identity,
                identity == null
                    ? 0
                    : subscription.datedLevels(
                        event.stream(),
                        PathText.toPath(files, String.valueOf(row.directory())),
                        String.valueOf(row.name()))));
      }
    }
    long last = events.get(events.size() - 1).row().cursor();
    database.call(
        sql -> {
          for (Delivered delivered : deliveries) {
            note(sql, delivered);
          }
          return sql.update("UPDATE feed SET cursor = ?", last);
        });
    follower.moveTo(last);
    return true;
  }

  private boolean isFull() {
    String span = "SELECT (SELECT max(id) FROM commands) - (SELECT min(id) FROM commands)";
    return database.call(
        sql ->
            sql.queryLong(span) >= MAX_WAITING
                && sql.queryLong("SELECT count(*) FROM commands") >= MAX_WAITING);
  }

  private @Nullable String identity(String path, LedgerRow row) {
    try {
      return DestinationRetention.identity(PathText.toPath(files, path), row.size());
    } catch (IOException e) {
      // What cannot be recognised later is never removed.
      return null;
    }
  }

  private static void note(Sql sql, Delivered file) throws SQLException {
    LedgerRow row = file.row;
    if (!file.subscription.handling().onFile().isEmpty()) {
      sql.update(
          "INSERT OR REPLACE INTO commands VALUES (?, ?, ?, ?, ?, ?)",
          row.cursor(),
          file.subscription.key(),
          file.channel,
          row.name(),
          file.path,
          row.size());
    }
    if (file.identity != null) {

      sql.update("DELETE FROM kept WHERE path = ? OR id = ?", file.path, row.cursor());
      sql.update(
          "INSERT INTO kept VALUES (?, ?, ?, ?, ?, ?, ?)",
          row.cursor(),
          file.subscription.key(),
          file.path,
          row.size(),
          row.timeMs(),
          file.identity,
          passingDirectories(file.datedLevels, String.valueOf(row.name())));
    }
  }

  /**
   * Counts the directories that may go with a file: those from the first that is dated, or that
   * brings the name to three digits. A consumer may be watching one like "bulletins" or "Band13".
   */
  private static long passingDirectories(int datedLevels, String name) {
    Matcher lasting = UP_TO_THIRD_DIGIT.matcher(name);
    String passing =
        datedLevels > 0 ? name : lasting.lookingAt() ? name.substring(lasting.end()) : "";
    return datedLevels + passing.chars().filter(c -> c == '/').count();
  }
}
