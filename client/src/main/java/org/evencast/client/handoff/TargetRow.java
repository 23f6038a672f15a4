package org.evencast.client.handoff;

import java.sql.SQLException;
import java.util.List;
import org.evencast.client.settings.HandoffTarget;
import org.evencast.client.settings.Subscription;
import org.evencast.common.db.Sql;
import org.jspecify.annotations.Nullable;

/**
 * A target as the database has it. {@link TargetStatus} explains the counts.
 *
 * @param oldestMs when the oldest waiting file was delivered
 */
record TargetRow(
    long id,
    String rule,
    String name,
    HandoffTarget.Kind kind,
    long waiting,
    long retrying,
    long failed,
    long overflowed,
    long oldestMs,
    @Nullable String cause) {

  static List<TargetRow> all(Sql sql) throws SQLException {
    return sql.query(
        """
        SELECT *, (
          SELECT delivered_ms FROM owed INDEXED BY owed_by_age
          WHERE target = targets.id AND state != 'failed' ORDER BY owed.id LIMIT 1) AS oldest_ms
        FROM targets ORDER BY id
        """,
        row ->
            new TargetRow(
                row.getLong("id"),
                row.getString("rule"),
                row.getString("name"),
                HandoffTarget.Kind.valueOf(row.getString("kind")),
                row.getLong("waiting"),
                row.getLong("retrying"),
                row.getLong("failed"),
                row.getLong("overflowed"),
                row.getLong("oldest_ms"),
                row.getString("cause")));
  }

  boolean isSettled() {
    return waiting + failed + overflowed == 0;
  }

  boolean isIn(List<Subscription> subscriptions) {
    return subscriptions.stream()
        .filter(subscription -> subscription.key().equals(rule))
        .flatMap(subscription -> subscription.handling().targets().stream())
        .anyMatch(target -> target.name().equals(name));
  }

  TargetStatus status(boolean removed, @Nullable String outage, long nowMs) {
    return new TargetStatus(
        rule,
        name,
        removed ? "removed" : outage != null ? "down" : "ok",
        waiting,
        retrying,
        failed,
        overflowed,
        waiting == 0 ? 0 : Math.max(0, nowMs - oldestMs) / 1e3,
        outage != null ? outage : retrying + failed > 0 ? cause : null);
  }
}
