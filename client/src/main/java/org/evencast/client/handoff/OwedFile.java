package org.evencast.client.handoff;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.function.UnaryOperator;
import org.evencast.client.settings.ForwardTemplate;
import org.evencast.common.db.Sql;
import org.jspecify.annotations.Nullable;

/**
 * A delivery that one target has yet to get.
 *
 * @param id numbers the delivery, and is the same for all of its targets
 * @param identity tells the file from a later namesake; null if only its size can
 * @param replaces whether its link has been announced before
 * @param sha256 in hex, if an upload has worked it out
 * @param waitedMs the sum of the pauses after its failures
 */
record OwedFile(
    long id,
    long target,
    String server,
    String channel,
    String name,
    String path,
    long size,
    Instant queued,
    Instant delivered,
    @Nullable String identity,
    boolean replaces,
    @Nullable String sha256,
    long waitedMs) {

  /** The rows that {@code clauses}, which follow the table's name, select. */
  static List<OwedFile> select(Sql sql, String clauses, Object... arguments) throws SQLException {
    return sql.query("SELECT * FROM owed " + clauses, OwedFile::read, arguments);
  }

  static OwedFile read(ResultSet row) throws SQLException {
    return new OwedFile(
        row.getLong("id"),
        row.getLong("target"),
        row.getString("server"),
        row.getString("channel"),
        row.getString("name"),
        row.getString("path"),
        row.getLong("size"),
        Instant.ofEpochMilli(row.getLong("queued_ms")),
        Instant.ofEpochMilli(row.getLong("delivered_ms")),
        row.getString("identity"),
        row.getBoolean("replaces"),
        row.getString("sha256"),
        row.getLong("waited_ms"));
  }

  /** The same delivery, as it is owed to another target. */
  OwedFile to(long other) {
    return new OwedFile(
        id, other, server, channel, name, path, size, queued, delivered, identity, replaces, sha256,
        waitedMs);
  }

  String fill(ForwardTemplate template, UnaryOperator<String> escape) {
    return template.fill(channel, server, queued, escape);
  }
}
