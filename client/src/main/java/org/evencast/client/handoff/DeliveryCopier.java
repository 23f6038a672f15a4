package org.evencast.client.handoff;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.evencast.client.handoff.TargetRegistry.Registered;
import org.evencast.client.ledger.FeedHold;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.LedgerFollower;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.client.ledger.PathText;
import org.evencast.client.publish.StreamSubscriptions;
import org.evencast.client.settings.Handling;
import org.evencast.client.settings.Subscription;
import org.evencast.common.db.Database;
import org.evencast.common.db.Sql;
import org.evencast.common.metrics.Counters;
import org.jspecify.annotations.Nullable;

/**
 * Copies each delivery once from the ledger's feed into the outbox and the table of retained files.
 * Only then may the ledger prune its row.
 */
final class DeliveryCopier {
  private static final Pattern UP_TO_THIRD_DIGIT = Pattern.compile("(?:\\D*+\\d){3}");

  /** {@code passingDirectories} counts those that retention may remove with the file. */
  private record Delivered(OwedFile file, Subscription subscription, long passingDirectories) {}

  private final FileSystem files;
  private final Database database;
  private final LedgerFollower follower;
  private final FeedHold hold;
  private final StreamSubscriptions subscriptions;
  private final Dispatcher dispatcher;
  private final Counters<HandoffCounter> counters;
  private long lastId;

  /** Goes on where the last run stopped. The first run begins with the next delivery. */
  DeliveryCopier(
      FileSystem files,
      Database database,
      LedgerFollower follower,
      Handoff.Station station,
      Dispatcher dispatcher,
      Counters<HandoffCounter> counters)
      throws IOException {
    this.files = files;
    this.database = database;
    this.follower = follower;
    this.dispatcher = dispatcher;
    this.counters = counters;
    hold = station.hold();
    subscriptions = station.subscriptions();
    long end = follower.end();
    long cursor =
        database.call(
            sql -> {
              sql.update("INSERT INTO feed SELECT ? WHERE NOT EXISTS (SELECT 1 FROM feed)", end);
              // A ledger that was deleted, or has lost its last commits, gives out cursors again.
              sql.update("UPDATE feed SET cursor = ?1 WHERE cursor > ?1", end);
              return sql.queryLong("SELECT cursor FROM feed");
            });
    lastId = database.call(sql -> sql.queryLong("SELECT id FROM last_id"));
    follower.moveTo(cursor);
    hold.moveTo(cursor);
  }

  /** Copies one page. Returns whether there may be more. */
  boolean step() throws IOException {
    long end = follower.end();
    // The hold keeps every delivery, so whatever has been pruned is of no concern here.
    List<LedgerFollower.Event> events = follower.next(upTo -> {});
    if (events.isEmpty()) {
      hold.moveTo(Math.max(end, follower.cursor()));
      return false;
    }
    List<Delivered> deliveries = new ArrayList<>();
    for (LedgerFollower.Event event : events) {
      Subscription subscription = subscriptions.of(event.stream()).orElse(null);
      if (subscription != null
          && event.row().state() == FileState.DELIVERED
          && subscription.handling().needsHandoff()) {
        deliveries.add(look(lastId + deliveries.size() + 1, event, subscription));
      }
    }
    if (!dispatcher.follows(subscriptions.all())) {
      return true; // A reload came between, and the next step has its targets.
    }
    long last = events.get(events.size() - 1).row().cursor();
    List<OutboxEntry> entries = database.call(sql -> note(sql, deliveries, last));
    lastId += deliveries.size();
    follower.moveTo(last);
    hold.moveTo(last);
    entries.forEach(entry -> entry.report(counters));
    return true;
  }

  private Delivered look(long id, LedgerFollower.Event event, Subscription subscription) {
    LedgerRow row = event.row();
    String name = String.valueOf(row.name());
    String path = row.directory() + "/" + name;
    long queuedMs = row.queuedUs() == 0 ? row.timeMs() : (row.queuedUs() - row.aheadUs()) / 1000;
    Path directory = PathText.toPath(files, String.valueOf(row.directory()));
    return new Delivered(
        new OwedFile(
            id,
            0,
            event.stream().server(),
            subscription.nameOf(event.stream()),
            name,
            path,
            row.size(),
            Instant.ofEpochMilli(queuedMs),
            Instant.ofEpochMilli(row.timeMs()),
            identity(path, row),
            false,
            null,
            0),
        subscription,
        subscription.handling().retains()
            ? passingDirectories(subscription.datedLevels(event.stream(), directory, name), name)
            : 0);
  }

  private @Nullable String identity(String path, LedgerRow row) {
    try {
      return DestinationRetention.identity(PathText.toPath(files, path), row.size());
    } catch (IOException e) {
      // What cannot be recognised later is never removed.
      return null;
    }
  }

  private List<OutboxEntry> note(Sql sql, List<Delivered> deliveries, long cursor)
      throws SQLException {
    List<OutboxEntry> entries = new ArrayList<>();
    for (Delivered delivered : deliveries) {
      Handling handling = delivered.subscription.handling();
      List<Registered> targets = dispatcher.targetsOf(delivered.subscription.key());
      OutboxEntry entry =
          OutboxEntry.make(new Outbox(sql), delivered.file, targets, handling.outbox().limit());
      entries.add(entry);
      // A file that a target will not get stays for good, whatever was noted of its path before.
      boolean refused = !entry.refusing().isEmpty();
      boolean retained = handling.retains() && delivered.file.identity() != null;
      if (refused || retained) {
        sql.update("DELETE FROM kept WHERE path = ?", delivered.file.path());
      }
      if (retained && !refused) {
        retain(sql, delivered);
      }
    }
    sql.update("UPDATE last_id SET id = ?", lastId + deliveries.size());
    sql.update("UPDATE feed SET cursor = ?", cursor);
    return entries;
  }

  private static void retain(Sql sql, Delivered delivered) throws SQLException {
    OwedFile file = delivered.file;
    sql.update(
        "INSERT INTO kept VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, EXISTS (SELECT 1 FROM owed WHERE path = ?3))",
        file.id(),
        delivered.subscription.key(),
        file.path(),
        file.size(),
        file.delivered().toEpochMilli(),
        file.identity(),
        delivered.passingDirectories);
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
