package org.evencast.client.handoff;

import java.sql.SQLException;
import java.util.List;
import org.evencast.common.db.Sql;
import org.evencast.common.util.Glob;
import org.jspecify.annotations.Nullable;

/**
 * The files in the outbox that an operator means. Patterns take {@code *} and {@code ?}.
 *
 * @param target a pattern for a target's name
 * @param names patterns for a name, with or without its directories; none takes every name
 */
public record OutboxSelection(String target, List<String> names) {
  public static final OutboxSelection ALL = new OutboxSelection("*", List.of());

  private static final int PAGE = 1000;

  /**
   * One file that is owed to one target.
   *
   * @param state "waiting", "after upload", "retrying" or "failed"
   */
  record Row(OwedFile file, String state, @Nullable String cause) {}

  public boolean matchesTarget(String name) {
    return Glob.matches(target, name);
  }

  boolean matchesName(String name) {

    return names.isEmpty() || names.stream().anyMatch(glob -> Glob.matchesFile(glob, name));
  }

  /** A target's next rows after this id, chosen or not, so that each query is short. */
  static List<Row> page(Sql sql, long target, long afterId) throws SQLException {
    return sql.query(
        """
        SELECT *, iif(state = 'due', iif(cause IS NULL, 'waiting', 'retrying'), state) AS shown
        FROM owed WHERE id > ? AND +target = ? ORDER BY id LIMIT ?
        """,
        row -> new Row(OwedFile.read(row), row.getString("shown"), row.getString("cause")),
        afterId,
        target,
        PAGE);
  }
}
