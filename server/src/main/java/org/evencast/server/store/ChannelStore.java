package org.evencast.server.store;

import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.evencast.common.db.Database;
import org.evencast.common.db.Sql;
import org.evencast.server.queue.SendQueue;
import org.evencast.server.queue.Signer;
import org.evencast.wire.StreamId;

/**
 * One channel's part of the store.
 *
 * @param key the channel's id in the database
 * @param releasedBelow retention may have removed any object with a lower number, before the
 *     database says so
 */
public record ChannelStore(
    long key,
    StreamHistory history,
    RestartWitness.Entry witness,
    ContentDirectory contents,
    UnrecordedObjects unrecorded,
    ObjectIds ids,
    AtomicLong releasedBelow,
    SqliteQueueStorage queue,
    Database database,
    StateDisk disk) {
  private static final int LOOK_UPS = 4096;

  /** The stream in which new objects are numbered. */
  public StreamId stream() {
    return history.current().id();
  }

  /** Reads the queue into memory. It must be called within a transaction of {@link #queue}. */
  public SendQueue loadQueue(Signer signer) {
    return new SendQueue(queue, stream(), signer, ids::next);
  }

  /** Records that an object which has been sent cannot be read any more. */
  public CompletableFuture<Integer> markUnreadable(long id) {
    return database.submit(sql -> sql.update("UPDATE objects SET unreadable = 1 WHERE id = ?", id));
  }

  /** Whether the object is safely in the store, or has been. */
  public boolean holds(long id) {
    return Files.exists(contents.bundle(id))
        || Files.exists(contents.compressed(id))
        || Files.exists(contents.files(id))
        || database.call(sql -> isRecorded(sql, id));
  }

  /** Clears away what a crash has left, and returns the entries that still have to be recorded. */
  public List<ContentDirectory.Entry> recover() throws IOException {
    long sentBelow = contents.watermark().sentBelow();
    List<ContentDirectory.Entry> entries = contents.list();
    Set<Long> packed =
        entries.stream()
            .filter(
                entry ->
                    entry.kind() == ContentDirectory.Kind.BUNDLE
                        || entry.kind() == ContentDirectory.Kind.COMPRESSED)
            .map(ContentDirectory.Entry::id)
            .collect(Collectors.toSet());
    List<ContentDirectory.Entry> whole = new ArrayList<>();
    for (ContentDirectory.Entry entry : entries) {
      ids.raiseAbove(entry.id());
      if (entry.kind() == ContentDirectory.Kind.PART) {
        ContentDirectory.deleteTree(contents.part(entry.id()));
      } else if (entry.kind() == ContentDirectory.Kind.FILES && packed.contains(entry.id())) {
        ContentDirectory.deleteTree(contents.files(entry.id()));
      } else {
        whole.add(entry);
      }
    }
    List<ContentDirectory.Entry> unsent = new ArrayList<>();
    for (int i = 0; i < whole.size(); i += LOOK_UPS) {
      List<ContentDirectory.Entry> page = whole.subList(i, Math.min(whole.size(), i + LOOK_UPS));
      for (ContentDirectory.Entry entry : database.call(sql -> withoutRows(sql, page))) {
        if (entry.id() < sentBelow) {
          contents.remove(entry.id());
        } else {
          unrecorded.resume(entry.id(), 0);
          unsent.add(entry);
        }
      }
    }
    return unsent;
  }

  private static List<ContentDirectory.Entry> withoutRows(
      Sql sql, List<ContentDirectory.Entry> entries) throws SQLException {
    List<ContentDirectory.Entry> without = new ArrayList<>();
    for (ContentDirectory.Entry entry : entries) {
      if (!isRecorded(sql, entry.id())) {
        without.add(entry);
      }
    }
    return without;
  }

  private static boolean isRecorded(Sql sql, long id) throws SQLException {
    return sql.queryLong("SELECT 1 FROM objects WHERE id = ?", id) == 1;
  }
}
