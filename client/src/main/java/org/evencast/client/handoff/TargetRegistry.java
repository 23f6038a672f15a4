package org.evencast.client.handoff;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.evencast.client.settings.HandoffTarget;
import org.evencast.client.settings.Subscription;
import org.evencast.common.db.Database;
import org.evencast.common.db.Sql;
import org.evencast.common.status.Wording;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings the table of targets in line with the settings. A forward whose address is corrected keeps
 * its backlog. A target that is removed stays, for as long as it is owed anything.
 */
final class TargetRegistry {
  private static final Logger LOG = LoggerFactory.getLogger(TargetRegistry.class);

  /** A target of the settings, and the id of its row. */
  record Registered(long id, HandoffTarget target) {}

  private final Sql sql;
  private final List<Subscription> subscriptions;
  private final List<TargetRow> rows;
  private final List<TargetRow> removed;
  private final Map<String, List<Registered>> byRule = new LinkedHashMap<>();
  private final List<String> news = new ArrayList<>();

  private TargetRegistry(Sql sql, List<Subscription> subscriptions) throws SQLException {
    this.sql = sql;
    this.subscriptions = subscriptions;
    rows = TargetRow.all(sql);
    removed = new ArrayList<>(rows.stream().filter(row -> !row.isIn(subscriptions)).toList());
  }

  /** Returns the targets of each subscription, by its key. */
  static Map<String, List<Registered>> update(Database database, List<Subscription> subscriptions) {
    TargetRegistry done = database.call(sql -> new TargetRegistry(sql, subscriptions).update());
    done.news.forEach(LOG::warn);
    return done.byRule;
  }

  private TargetRegistry update() throws SQLException {
    for (Subscription subscription : subscriptions) {
      List<Registered> targets = new ArrayList<>();
      for (HandoffTarget target : subscription.handling().targets()) {
        targets.add(new Registered(idOf(subscription.key(), target), target));
      }
      byRule.put(subscription.key(), targets);
    }
    for (TargetRow row : removed) {
      if (row.kind() == HandoffTarget.Kind.COMMAND
          && isSubscribed(row.rule())
          && row.waiting() > 0) {
        sql.update("DELETE FROM owed WHERE target = ? AND state = 'due'", row.id());
        news.add(
            "%s has no on-file command any more, so it does not run for %s that waited"
                .formatted(row.rule(), Wording.count(row.waiting(), "file")));
      }
    }
    return this;
  }

  private long idOf(String rule, HandoffTarget target) throws SQLException {
    for (TargetRow row : rows) {
      if (row.rule().equals(rule) && row.name().equals(target.name())) {
        return row.id();
      }
    }
    for (TargetRow old : removed) {
      if (isSucceededBy(old, rule, target)) {
        removed.remove(old);
        sql.update(
            "UPDATE targets SET rule = ?, name = ? WHERE id = ?", rule, target.name(), old.id());
        news.add(
            "The forward of %s to %s takes over %s from that of %s to %s"
                .formatted(
                    rule,
                    target.name(),
                    Wording.count(old.waiting() + old.failed(), "file"),
                    old.rule(),
                    old.name()));
        return old.id();
      }
    }
    return sql.insert(
        "INSERT INTO targets (rule, name, kind) VALUES (?, ?, ?)",
        rule,
        target.name(),
        target.kind().name());
  }

  /** Either the forward's address has changed, or the channel of its subscription. */
  private boolean isSucceededBy(TargetRow old, String rule, HandoffTarget target) {
    return old.kind() == target.kind()
        && old.kind() != HandoffTarget.Kind.COMMAND
        && !old.isSettled()
        && (old.rule().equals(rule)
            || (old.name().equals(target.name()) && !isSubscribed(old.rule())));
  }

  private boolean isSubscribed(String rule) {
    return subscriptions.stream().anyMatch(subscription -> subscription.key().equals(rule));
  }
}
