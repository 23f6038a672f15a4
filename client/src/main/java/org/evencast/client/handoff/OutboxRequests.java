package org.evencast.client.handoff;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;
import org.evencast.client.settings.Subscription;
import org.evencast.common.db.Database;
import org.evencast.common.db.DatabaseReader;
import org.evencast.common.files.RequestFiles;
import org.evencast.common.status.Wording;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries an operator's {@link OutboxAction} to the daemon, which alone writes the outbox. A
 * request is a file in the state directory, with a line each for the action, the id of the latest
 * delivery, the pattern of targets and the patterns of names.
 */
public final class OutboxRequests {
  private static final Logger LOG = LoggerFactory.getLogger(OutboxRequests.class);

  private record Request(OutboxAction action, long lastId, OutboxSelection chosen) {
    static Request parse(List<String> lines) {
      if (lines.size() < 3) {
        throw new IllegalArgumentException("it is cut short");
      }
      return new Request(
          OutboxAction.valueOf(lines.get(0)),
          Long.parseLong(lines.get(1)),
          new OutboxSelection(lines.get(2), lines.subList(3, lines.size())));
    }
  }

  private final Path state;
  private final RequestFiles files;

  public OutboxRequests(Path state) {
    this.state = state;
    files = new RequestFiles(state.resolve("outbox"));
  }

  /** Leaves a request. It does not concern files that are delivered after this call. */
  public void submit(OutboxAction action, OutboxSelection chosen, RandomGenerator random)
      throws IOException {
    List<String> lines = new ArrayList<>();
    lines.add(action.name());
    try (DatabaseReader reader =
        DatabaseReader.open(HandoffSchema.fileIn(state), HandoffSchema.SCHEMA)) {
      lines.add(Long.toString(reader.read(sql -> sql.queryLong("SELECT id FROM last_id"))));
    }
    lines.add(chosen.target());
    lines.addAll(chosen.names());
    if (lines.stream().anyMatch(line -> line.chars().anyMatch(Character::isISOControl))) {
      throw new IOException("A pattern cannot hold a control character, since no name does");
    }
    files.leave(String.join("\n", lines) + "\n", random);
  }

  /** Carries out the waiting requests, and removes each once that is committed. */
  void pickUp(Database database, List<Subscription> subscriptions, LongConsumer onRetry) {
    for (Path file : files.waiting()) {
      Optional<Request> request = files.read(file, Request::parse);
      if (request.isPresent()) {
        for (TargetRow target : database.call(TargetRow::all)) {
          if (request.get().chosen.matchesTarget(target.name())) {
            apply(request.get(), target, !target.isIn(subscriptions), database);
            onRetry.accept(target.id());
          }
        }
        files.remove(file);
      }
    }
  }

  private static void apply(Request request, TargetRow target, boolean removed, Database database) {
    long count = 0;
    for (long after = 0; after < request.lastId; ) {
      long from = after;
      List<OutboxSelection.Row> page =
          database.call(sql -> OutboxSelection.page(sql, target.id(), from));
      List<OwedFile> chosen =
          page.stream()
              .filter(row -> request.action.concerns(row.state(), removed))
              .map(OutboxSelection.Row::file)
              .filter(
                  file -> file.id() <= request.lastId && request.chosen.matchesName(file.name()))
              .toList();
      count += database.call(sql -> apply(request.action, chosen, new Outbox(sql)));
      after = page.isEmpty() ? Long.MAX_VALUE : page.get(page.size() - 1).file().id();
    }
    if (request.action == OutboxAction.FORGET && request.chosen.names().isEmpty()) {
      database.call(
          sql -> sql.update("UPDATE targets SET overflowed = 0 WHERE id = ?", target.id()));
      count += target.overflowed();
    }
    if (count > 0) {
      LOG.warn(
          "{} {} of {} for {}, on request",
          request.action == OutboxAction.RETRY ? "Trying again" : "Giving up",
          Wording.count(count, "file"),
          target.rule(),
          target.name());
    }
  }

  private static int apply(OutboxAction action, List<OwedFile> chosen, Outbox outbox)
      throws SQLException {
    for (OwedFile file : chosen) {
      switch (action) {
        case RETRY -> outbox.retryNow(file);
        case FORGET -> outbox.forget(file);
      }
    }
    return chosen.size();
  }
}
