package org.evencast.client.handoff;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.evencast.common.db.Sql;
import org.jspecify.annotations.Nullable;

/**
 * The table of owed files, within one transaction. A row goes only once its target has the file, so
 * a crash repeats a try and never loses one.
 */
record Outbox(Sql sql) {
  /** So many deliveries back, a link that comes again is announced as an update. */
  private static final long LINKS_REMEMBERED = 100_000;

  private static final String ROW = " WHERE id = ? AND target = ?";

  /** Whether the target is owed as many files as it may be. */
  boolean isFull(long target, int limit) throws SQLException {
    return sql.queryLong("SELECT waiting + failed FROM targets WHERE id = ?", target) >= limit;
  }

  void countOverflow(long target) throws SQLException {
    sql.update("UPDATE targets SET overflowed = overflowed + 1 WHERE id = ?", target);
  }

  void add(OwedFile file, boolean afterUpload, boolean replaces) throws SQLException {
    sql.update(
        """
        INSERT INTO owed (
          id, target, state, server, channel, name, path, size, queued_ms, delivered_ms,
          identity, replaces)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
        """,
        file.id(),
        file.target(),
        afterUpload ? "after upload" : "due",
        file.server(),
        file.channel(),
        file.name(),
        file.path(),
        file.size(),
        file.queued().toEpochMilli(),
        file.delivered().toEpochMilli(),
        file.identity(),
        replaces);
  }

  /** Remembers a link that is to be announced, and returns whether it has been before. */
  boolean noteLink(OwedFile file, String link) throws SQLException {
    long hash =
        UUID.nameUUIDFromBytes((file.target() + link).getBytes(UTF_8)).getMostSignificantBits();
    boolean known = sql.update("DELETE FROM links WHERE hash = ?", hash) > 0;
    sql.update("INSERT INTO links VALUES (?, ?)", hash, file.id());
    sql.update("DELETE FROM links WHERE id <= ?", file.id() - LINKS_REMEMBERED);
    return known;
  }

  /**
   * Drops what a target is owed of a path's earlier versions, and the announcements that wait for
   * it. Returns how many rows those were.
   */
  int supersede(long target, String path) throws SQLException {
    int rows = 0;
    for (OwedFile old :
        OwedFile.select(
            sql, "INDEXED BY owed_by_path WHERE path = ? AND target = ?", path, target)) {
      rows += drop(old);
    }
    return rows;
  }

  /** Those that are due, oldest first; then those whose pauses are over. */
  List<OwedFile> due(long target, long nowMs, int most) throws SQLException {
    return OwedFile.select(
        sql,
        "WHERE target = ? AND state = 'due' AND due_ms <= ? ORDER BY due_ms, id LIMIT ?",
        target,
        nowMs,
        most);
  }

  /** The target has the file. An upload gives its hash, and the last lets the announcements go. */
  void succeed(OwedFile file, @Nullable String sha256) throws SQLException {
    sql.update("DELETE FROM owed" + ROW, file.id(), file.target());
    if (sha256 != null) {
      sql.update("UPDATE owed SET sha256 = ? WHERE id = ?", sha256, file.id());
      if (!awaitsUpload(file)) {
        sql.update(
            "UPDATE owed SET state = 'due' WHERE id = ? AND state = 'after upload'", file.id());
      }
    }
  }

  /** A later version has been handed on, so the failures of earlier ones no longer matter. */
  void forgiveEarlier(OwedFile file) throws SQLException {
    sql.update(
        "DELETE FROM owed INDEXED BY owed_by_path WHERE path = ? AND target = ? AND state = 'failed' AND id < ?",
        file.path(),
        file.target(),
        file.id());
  }

  /** Puts the file behind the others, through no fault of its own. */
  void postpone(OwedFile file, long dueMs) throws SQLException {
    sql.update("UPDATE owed SET due_ms = ?" + ROW, dueMs, file.id(), file.target());
  }

  void retryLater(OwedFile file, String cause, long nowMs, long pauseMs) throws SQLException {
    sql.update(
        "UPDATE owed SET cause = ?, due_ms = ?, waited_ms = waited_ms + ?" + ROW,
        cause,
        nowMs + pauseMs,
        pauseMs,
        file.id(),
        file.target());
  }

  /** Returns false if the file is no longer owed. */
  boolean fail(OwedFile file, String cause) throws SQLException {
    return sql.update(
            "UPDATE owed SET state = 'failed', cause = ?, due_ms = 0, linked = 0" + ROW,
            cause,
            file.id(),
            file.target())
        > 0;
  }

  /**
   * Makes it due, with all of its time for retries. A file that has failed is taken as it is now.
   */
  void retryNow(OwedFile file) throws SQLException {
    sql.update(
        "UPDATE owed SET identity = iif(state = 'failed', NULL, identity), state = 'due', due_ms = 0, waited_ms = 0"
            + ROW,
        file.id(),
        file.target());
  }

  /** Gives it up. It has not been handed on, so retention leaves the file alone for good. */
  void forget(OwedFile file) throws SQLException {
    sql.update("DELETE FROM kept WHERE path = ? AND id = ?", file.path(), file.id());
    drop(file);
  }

  /** What has not been uploaded is not announced. */
  private int drop(OwedFile file) throws SQLException {
    String kind = "SELECT kind = 'UPLOAD' FROM targets WHERE id = ?";
    int rows = sql.update("DELETE FROM owed" + ROW, file.id(), file.target());
    if (rows > 0 && sql.queryLong(kind, file.target()) == 1) {
      rows += sql.update("DELETE FROM owed WHERE id = ? AND state = 'after upload'", file.id());
    }
    return rows;
  }

  private boolean awaitsUpload(OwedFile file) throws SQLException {
    return sql.queryLong(
            "SELECT count(*) FROM owed JOIN targets ON targets.id = target WHERE owed.id = ? AND kind = 'UPLOAD'",
            file.id())
        > 0;
  }
}
