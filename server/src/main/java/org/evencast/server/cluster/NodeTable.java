package org.evencast.server.cluster;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.evencast.common.db.Sql;
import org.evencast.common.status.Wording;

/** What one node tells the others of itself, and learns of them. Confined to its transactions. */
final class NodeTable {
  /** Ten pulses. */
  private static final long PRESENT_US = Duration.ofSeconds(5).toNanos() / 1000;

  /** A node that has been taken out of service is listed as absent for this long. */
  private static final long LISTED_US = Duration.ofDays(1).toNanos() / 1000;

  private static final int MOST_NAMED = 5;

  private record Row(
      long session,
      String name,
      long seenUs,
      boolean stopped,
      String unfit,
      long settingsHash,
      long termOnAir) {}

  private final long session;
  private final String node;

  /** By the hash of another node's settings, how they differ from {@link #compared}. */
  private final Map<Long, List<String>> differences = new HashMap<>();

  private SharedSettings compared = SharedSettings.NONE;

  NodeTable(long session, String node) {
    this.session = session;
    this.node = node;
  }

  /** Every node by its latest process, as any reader sees them. */
  static List<ClusterView.Node> list(Sql sql, ServiceRow service) throws SQLException {
    return list(rows(sql), service);
  }

  /** Forgets the processes that have long ended: commands, and nodes that have started again. */
  static void prune(Sql sql, ServiceRow service, long silentUs) throws SQLException {
    sql.update(
        """
        DELETE FROM nodes WHERE abs(seen_us - ?) > ? AND (abs(seen_us - ?) > ? OR name = ''
          OR EXISTS (SELECT 1 FROM nodes later WHERE later.name = nodes.name AND later.last_id > nodes.last_id))
        """,
        service.nowUs,
        silentUs,
        service.nowUs,
        LISTED_US);
  }

  /** Only this gives a process its name, so no node is listed without its fitness and settings. */
  void report(Sql sql, ServiceRow service, Election.Candidate self) throws SQLException {
    SharedSettings settings = self.settings();
    sql.update(
        """
        INSERT INTO nodes (session, name, serial, last_id, seen_us, unfit, term_on_air)
          VALUES (?, ?, 0, ?, ?, ?, ?)
          ON CONFLICT (session) DO UPDATE
          SET name = excluded.name, last_id = excluded.last_id, seen_us = excluded.seen_us,
            unfit = excluded.unfit, term_on_air = excluded.term_on_air
        """,
        session,
        node,
        service.lastId,
        service.nowUs,
        self.unfitness(),
        self.termOnAir());
    if (sql.queryLong("SELECT settings_hash FROM nodes WHERE session = ?", session)
        != settings.hash()) {
      sql.update(
          "UPDATE nodes SET settings_hash = ?, settings = ? WHERE session = ?",
          settings.hash(),
          settings.text(),
          session);
    }
  }

  int leave(Sql sql) throws SQLException {
    return sql.update("UPDATE nodes SET stopped = 1 WHERE session = ?", session);
  }

  ClusterView view(Sql sql, ServiceRow service, SharedSettings own) throws SQLException {
    List<Row> rows = rows(sql);
    List<Row> others =
        rows.stream().filter(row -> row.session != session && isPresent(row, service)).toList();
    if (own.hash() != compared.hash()) {
      compared = own;
      differences.clear();
    }
    differences.keySet().retainAll(others.stream().map(Row::settingsHash).toList());
    List<String> warnings = new ArrayList<>();
    for (Row other : others) {
      if (other.settingsHash != own.hash() && !other.name.equals(node)) {
        warnings.add(
            "the settings of node %s differ from this one's: %s"
                .formatted(other.name, Wording.list(differencesOf(sql, other), MOST_NAMED)));
      }
    }
    return new ClusterView(list(rows, service), warnings, ChannelTable.queues(sql));
  }

  private List<String> differencesOf(Sql sql, Row other) throws SQLException {
    List<String> known = differences.get(other.settingsHash);
    if (known == null) {
      String text =
          sql.query(
                  "SELECT settings FROM nodes WHERE session = ?",
                  row -> row.getString(1),
                  other.session)
              .get(0);
      known = compared.differencesFrom(text);
      differences.put(other.settingsHash, known);
    }
    return known;
  }

  private static List<ClusterView.Node> list(List<Row> rows, ServiceRow service) {
    Map<String, Row> latest = new TreeMap<>();
    for (Row row : rows) {
      latest.merge(
          row.name,
          row,
          (one, other) -> ageUs(one, service) <= ageUs(other, service) ? one : other);
    }
    return latest.values().stream()
        .map(
            row ->
                new ClusterView.Node(
                    row.name, roleOf(row, service), ageUs(row, service) / 1e6, row.unfit))
        .toList();
  }

  private static String roleOf(Row row, ServiceRow service) {
    if (!isPresent(row, service)) {
      return ClusterView.ABSENT;
    }
    if (row.session != service.holder) {
      return ClusterView.STANDBY;
    }
    return row.termOnAir == service.term ? ClusterView.SENDING : ClusterView.TAKING_OVER;
  }

  private static boolean isPresent(Row row, ServiceRow service) {
    return !row.stopped && ageUs(row, service) < PRESENT_US;
  }

  private static long ageUs(Row row, ServiceRow service) {
    return Math.abs(service.nowUs - row.seenUs);
  }

  private static List<Row> rows(Sql sql) throws SQLException {
    return sql.query(
        "SELECT session, name, seen_us, stopped, unfit, settings_hash, term_on_air FROM nodes WHERE name <> ''",
        row ->
            new Row(
                row.getLong(1),
                row.getString(2),
                row.getLong(3),
                row.getLong(4) != 0,
                row.getString(5),
                row.getLong(6),
                row.getLong(7)));
  }
}
