package org.evencast.cli.files;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.evencast.client.ledger.LedgerFollower;

/** Reads a ledger's events in their order, and fails rather than pass over any. */
final class Feed {
  private static final long POLL_MS = 200;

  private final Path state;
  private long cursor;
  private boolean fromOldest;

  /** With a cursor of 0 it starts at the oldest event that is kept. */
  Feed(Path state, long cursor) {
    this.state = state;
    this.cursor = cursor;
    this.fromOldest = cursor == 0;
  }

  /** Hands over the events so far and then, for as long as {@code goOn} says, the new ones. */
  void read(Consumer<FileLine> action, BooleanSupplier goOn)
      throws IOException, InterruptedException {
    readToEnd(action);
    while (goOn.getAsBoolean()) {
      Thread.sleep(POLL_MS);
      readToEnd(action);
    }
  }

  /** Opens the ledger anew each time, because a restarted daemon may have replaced the file. */
  private void readToEnd(Consumer<FileLine> action) throws IOException {
    try (LedgerFollower follower = new LedgerFollower(state, cursor)) {
      long end = follower.end();
      if (cursor > end) {
        throw new IOException(
            "The cursor %s is not from this ledger, which ends at %s; --after 0 starts at its oldest event"
                .formatted(cursor, end));
      }
      List<LedgerFollower.Event> events;
      do {
        events = follower.next(upTo -> pruned(follower, upTo));
        fromOldest = false;
        for (LedgerFollower.Event event : events) {
          action.accept(FileLine.of(event.stream(), event.row()));
          follower.moveTo(event.row().cursor());
        }
      } while (!events.isEmpty());
      cursor = follower.cursor();
    }
  }

  private void pruned(LedgerFollower follower, long upTo) throws IOException {
    if (!fromOldest) {
      throw new IOException(
          "Events after the cursor %s, up to %s, have been pruned; --after 0 goes on from the oldest kept"
              .formatted(follower.cursor(), upTo));
    }
    follower.moveTo(upTo);
  }
}
