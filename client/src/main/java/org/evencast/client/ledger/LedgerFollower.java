package org.evencast.client.ledger;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.evencast.wire.StreamId;

/**
 * A place in the ledger's feed, which lists the rows in the order in which they were settled. An
 * event is offered again and again until the caller moves past it. One thread uses it at a time.
 */
public final class LedgerFollower implements AutoCloseable {
  /** A row that was settled. */
  public record Event(StreamId stream, LedgerRow row) {}

  /** Hears that events were pruned before they were followed. */
  @FunctionalInterface
  public interface PruneListener {
    /** Some events up to this cursor may remain. {@link #moveTo} passes over them too. */
    void pruned(long upTo) throws IOException;
  }

  private final LedgerReader ledger;
  private long cursor;
  private long toldPruned;

  /** Opens the ledger in a station's state directory, to follow what comes after the cursor. */
  public LedgerFollower(Path stateDirectory, long cursor) throws IOException {
    ledger = LedgerReader.open(stateDirectory);
    this.cursor = cursor;
  }

  /** The cursor of the last event that was dealt with. */
  public long cursor() {
    return cursor;
  }

  public void moveTo(long dealtWith) {
    cursor = dealtWith;
  }

  /** The highest cursor that the ledger has given out. */
  public long end() throws IOException {
    return ledger.eventsAfter(Long.MAX_VALUE).last();
  }

  /** The next page of events after the cursor, which is empty only at the end of the feed. */
  public List<Event> next(PruneListener listener) throws IOException {
    LedgerReader.Page page;
    List<Event> events = new ArrayList<>();
    do {
      page = ledger.eventsAfter(cursor);
      if (page.pruned() > Math.max(cursor, toldPruned)) {
        listener.pruned(page.pruned());
        toldPruned = page.pruned();
      }
      for (LedgerRow row : page.rows()) {
        if (row.cursor() > cursor) { // The listener may have moved it.
          events.add(new Event(Objects.requireNonNull(page.streams().get(row.stream())), row));
        }
      }
    } while (events.isEmpty() && !page.rows().isEmpty());
    return events;
  }

  @Override
  public void close() throws IOException {
    ledger.close();
  }
}
