package org.evencast.client.handoff;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.sql.SQLException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import org.evencast.client.ledger.PathText;
import org.evencast.client.settings.Handling;
import org.evencast.client.settings.Subscription;
import org.evencast.client.staging.Mounts;
import org.evencast.common.db.Database;
import org.evencast.common.db.Sql;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.metrics.Counters;
import org.evencast.common.metrics.Health;
import org.jspecify.annotations.Nullable;

/** Removes delivered files, oldest first, and only while they are still as they were delivered. */
record DestinationRetention(
    InstantSource clock,
    FileSystem files,
    Database database,
    Mounts mounts,
    Health health,
    Counters<HandoffCounter> counters) {
  private static final int STEP = 500;
  private static final long CLOCK_SLACK_MS = 1000;

  private record Kept(long id, String path, long size, long timeMs, String identity, int depth) {}

  /** What tells this file from any that takes its name or changes it; null if there is none. */
  static @Nullable String identity(Path path, long size) throws IOException {
    try {
      BasicFileAttributes file =
          Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS);
      // Device numbers may change at a reboot, so only the inode is taken from the key.
      String inode = String.valueOf(file.fileKey()).replaceFirst(".*ino=", "");
      return file.isRegularFile() && file.size() == size ? inode + file.lastModifiedTime() : null;
    } catch (NoSuchFileException e) {
      return null;
    }
  }

  /** Takes one step. Returns whether there is more to do at once. */
  boolean step(Subscription subscription) {
    String subject = "retention of " + subscription.key();
    List<Long> done = new ArrayList<>();
    for (Kept file : database.call(sql -> due(sql, subscription, clock.millis()))) {
      try {
        remove(file);
        done.add(file.id);
        health.clear(subject);
      } catch (IOException e) {
        health.report(subject, DiskErrors.describe(PathText.toPath(files, file.path), e));
      }
    }
    if (!done.isEmpty()) {
      database.call(
          sql -> sql.batch("DELETE FROM kept WHERE id = ?", done, id -> new Object[] {id}));
    }
    return done.size() == STEP;
  }

  /** A file that the outbox owes to a target is passed over, and takes up none of the size. */
  private static List<Kept> due(Sql sql, Subscription subscription, long nowMs)
      throws SQLException {
    Handling handling = subscription.handling();
    String rule = subscription.key();
    long excess =
        handling.retainSize() == null
            ? 0
            : sql.queryLong("SELECT bytes FROM sums WHERE rule = ?", rule)
                - handling.retainSize().bytes();
    long oldMs = handling.retain() == null ? 0 : nowMs - handling.retain().toMillis();
    long oldest =
        sql.queryLong(
            "SELECT time_ms FROM kept WHERE rule = ? AND owed = 0 ORDER BY id LIMIT 1", rule);
    if (oldest > nowMs + CLOCK_SLACK_MS) {
      // What was delivered while the clock was ahead is retained from now.
      sql.update("UPDATE kept SET time_ms = ?1 WHERE rule = ?2 AND time_ms > ?1", nowMs, rule);
    }
    List<Kept> due = new ArrayList<>();
    for (Kept file : excess > 0 || oldest < oldMs ? oldest(sql, rule) : List.<Kept>of()) {
      if (excess <= 0 && file.timeMs >= oldMs) {
        break;
      }
      due.add(file);
      excess -= file.size;
    }
    return due;
  }

  private static List<Kept> oldest(Sql sql, String rule) throws SQLException {
    return sql.query(
        """
        SELECT id, path, size, time_ms, identity, depth FROM kept WHERE rule = ?1 AND owed = 0
        ORDER BY id LIMIT ?2
        """,
        r ->
            new Kept(
                r.getLong(1),
                r.getString(2),
                r.getLong(3),
                r.getLong(4),
                r.getString(5),
                r.getInt(6)),
        rule,
        STEP);
  }

  private void remove(Kept file) throws IOException {
    Path path = PathText.toPath(files, file.path);
    if (file.identity.equals(identity(path, file.size))) {
      Files.deleteIfExists(path);
      counters.increment(HandoffCounter.RETENTION_REMOVALS);
    } else {
      mounts.require(path); // On an unmounted disk it is only out of sight: try again later.
    }
    Path directory = path.getParent();
    for (int left = file.depth; left > 0 && directory != null; left--) {
      // This fails, as it should, on a directory that holds anything.
      if (!removeDirectory(directory)) {
        return;
      }
      directory = directory.getParent();
    }
  }

  private static boolean removeDirectory(Path directory) {
    try {
      return Files.isDirectory(directory, NOFOLLOW_LINKS) && Files.deleteIfExists(directory);
    } catch (IOException e) {
      return false;
    }
  }
}
