package org.evencast.client.handoff;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.evencast.client.settings.Subscription;
import org.evencast.common.db.Database;
import org.evencast.common.db.DatabaseReader;
import org.jspecify.annotations.Nullable;

/** Reads a station's outbox from any process, whether or not its daemon runs. */
public final class OutboxReader implements AutoCloseable {

  /**
   * One file that is owed to one target.
   *
   * @param state "waiting", "after upload", "retrying" or "failed"
   * @param removed whether the settings no longer have the target
   */
  public record Line(
      String subscription,
      String target,
      boolean removed,
      String state,
      String channel,
      String name,
      String path,
      long size,
      Instant delivered,
      @Nullable String cause) {}

  private final DatabaseReader reader;
  private final List<Subscription> subscriptions;

  private OutboxReader(DatabaseReader reader, List<Subscription> subscriptions) {
    this.reader = reader;
    this.subscriptions = subscriptions;
  }

  /** Opens it, or says to the operator why it cannot. */
  public static OutboxReader open(Path state, List<Subscription> subscriptions) throws IOException {
    Path file = HandoffSchema.fileIn(state);
    if (!Database.exists(file)) {
      throw new IOException(
          "There is no outbox in " + state + ": no daemon has run there with on-file or a forward");
    }
    DatabaseReader reader = DatabaseReader.open(file, HandoffSchema.SCHEMA);
    if (reader.read(sql -> sql.queryLong("PRAGMA user_version")) == 1) {
      reader.close();
      throw new IOException(file + " is not up to date; start this version's daemon on it first");
    }
    return new OutboxReader(reader, subscriptions);
  }

  /** Only a running daemon knows of an outage, so no target is "down" here. */
  public List<TargetStatus> targets(OutboxSelection chosen, Instant now) throws IOException {
    return rows(chosen).stream()
        .map(row -> row.status(!row.isIn(subscriptions), null, now.toEpochMilli()))
        .toList();
  }

  /** Visits each chosen file, by target and then oldest first. */
  public void forEach(OutboxSelection chosen, Consumer<Line> visitor) throws IOException {
    for (TargetRow target : rows(chosen)) {
      boolean removed = !target.isIn(subscriptions);
      for (List<OutboxSelection.Row> page = page(target, 0);
          !page.isEmpty();
          page = page(target, page.get(page.size() - 1).file().id())) {
        page.stream()
            .filter(row -> chosen.matchesName(row.file().name()))
            .forEach(row -> visitor.accept(lineOf(target, removed, row)));
      }
    }
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }

  private List<TargetRow> rows(OutboxSelection chosen) throws IOException {
    return reader.read(TargetRow::all).stream()
        .filter(row -> chosen.matchesTarget(row.name()))
        .toList();
  }

  private List<OutboxSelection.Row> page(TargetRow target, long afterId) throws IOException {
    return reader.read(sql -> OutboxSelection.page(sql, target.id(), afterId));
  }

  private static Line lineOf(TargetRow target, boolean removed, OutboxSelection.Row row) {
    OwedFile file = row.file();
    return new Line(
        target.rule(),
        target.name(),
        removed,
        row.state(),
        file.channel(),
        file.name(),
        file.path(),
        file.size(),
        file.delivered(),
        row.cause());
  }
}
