package org.evencast.client.handoff;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.evencast.client.ledger.PathText;
import org.evencast.client.staging.Mounts;
import org.evencast.common.db.Database;
import org.evencast.common.db.Sql;
import org.evencast.common.files.Durability;
import org.evencast.common.host.HostClock;
import org.evencast.common.metrics.Health;
import org.evencast.common.status.Wording;

/**
 * Shows each file whose on-file command has failed for good as a link in the state directory, named
 * after its row in the outbox. Removing the link or the file makes the outbox forget it.
 */
final class FailedFiles {
  private static final String SUBJECT = "on-file";
  private static final int PAGE = 500;
  private static final String COMMANDS = "(SELECT id FROM targets WHERE kind = 'COMMAND')";

  /** A look at very many links is followed by a rest this many times as long. */
  private static final int REST_FACTOR = 20;

  private static final long LONG_LOOK_NS = Duration.ofMillis(200).toNanos();

  private record Failure(OwedFile file, boolean linked) {}

  private final HostClock clock;
  private final Path state;
  private final Path directory;
  private final Database database;
  private final Mounts mounts;
  private final Health health;

  /** How many links there may be. If there are fewer failures, some links must go. */
  private long links = Long.MAX_VALUE / 2;

  private long reviewedId;
  private long tidyNs;

  FailedFiles(HostClock clock, Path state, Database database, Mounts mounts, Health health) {
    this.clock = clock;
    this.state = state;
    this.database = database;
    this.mounts = mounts;
    this.health = health;
    directory = state.resolve("on-file-failed");
    tidyNs = clock.nanos();
  }

  /** Brings the links of a page of failures up to date, and those of the next at the next call. */
  void review() throws IOException {
    List<Failure> page = database.call(this::nextPage);
    reviewedId = page.size() < PAGE ? 0 : page.get(PAGE - 1).file.id();
    List<OwedFile> seenTo = new ArrayList<>();
    List<OwedFile> linked = new ArrayList<>();
    for (Failure failure : page) {
      Path link = directory.resolve(Long.toString(failure.file.id()));
      Path file = PathText.toPath(directory.getFileSystem(), failure.file.path());
      boolean absent = Files.notExists(link, NOFOLLOW_LINKS);
      if ((absent && failure.linked) || isGone(file)) {
        seenTo.add(failure.file);
      } else if (!failure.linked) {
        if (absent) {
          Files.createDirectories(directory);
          Files.createSymbolicLink(link, file);
        }
        links++;
        linked.add(failure.file);
      }
    }
    if (seenTo.isEmpty() && linked.isEmpty()) {
      return;
    }
    // A link that a power cut had undone would look as if the operator had removed it.
    if (!linked.isEmpty()) {
      Durability.flushAll(List.of(directory, state));
    }
    database.call(
        sql -> {
          for (OwedFile file : seenTo) {
            new Outbox(sql).forget(file);
          }
          return sql.batch(
              "UPDATE owed SET linked = 1 WHERE id = ? AND target = ?",
              linked,
              file -> new Object[] {file.id(), file.target()});
        });
  }

  /** Removes the links of files that have been handed on, retried or forgotten. */
  void tidy() throws IOException {
    long startNs = clock.nanos();
    String failed = "SELECT sum(failed) FROM targets WHERE kind = 'COMMAND'";
    if (links == 0
        || startNs - tidyNs < 0
        || links <= database.call(sql -> sql.queryLong(failed))) {
      return;
    }
    long all = 0;
    long earlier = 0;
    if (Files.isDirectory(directory)) {
      try (DirectoryStream<Path> listed =
          Files.newDirectoryStream(directory, Files::isSymbolicLink)) {
        for (Path link : listed) {
          // An earlier version named links otherwise, and kept no row for them.
          String name = String.valueOf(link.getFileName());
          boolean hasRow = name.matches("\\d{1,18}");
          if (hasRow ? isFailure(Long.parseLong(name)) : !isGone(Files.readSymbolicLink(link))) {
            all++;
            earlier += hasRow ? 0 : 1;
          } else {
            Files.deleteIfExists(link);
          }
        }
      }
    }
    links = all;
    health.update(
        SUBJECT,
        earlier == 0
            ? null
            : "the command failed for %s before an upgrade. Hand them on, then remove their links in %s"
                .formatted(Wording.count(earlier, "file"), directory));
    long tookNs = clock.nanos() - startNs;
    tidyNs = startNs + (tookNs > LONG_LOOK_NS ? REST_FACTOR * tookNs : 0);
  }

  private List<Failure> nextPage(Sql sql) throws SQLException {
    return sql.query(
        "SELECT * FROM owed INDEXED BY owed_in_turn WHERE target IN "
            + COMMANDS
            + " AND state = 'failed' AND due_ms = 0 AND id > ? ORDER BY id LIMIT ?",
        row -> new Failure(OwedFile.read(row), row.getBoolean("linked")),
        reviewedId,
        PAGE);
  }

  private boolean isFailure(long id) {
    String query = "SELECT count(*) FROM owed WHERE id = ? AND state = 'failed' AND target IN ";
    return database.call(sql -> sql.queryLong(query + COMMANDS, id)) > 0;
  }

  private boolean isGone(Path file) {
    return Files.notExists(file) && mounts.areMounted(file);
  }
}
