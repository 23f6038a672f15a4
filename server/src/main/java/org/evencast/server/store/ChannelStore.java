package org.evencast.server.store;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.evencast.common.db.Transactions;
import org.evencast.server.queue.SendQueue;
import org.evencast.server.queue.Signer;
import org.evencast.wire.StreamId;

/**
 * One channel's queue and content, as its sender uses them.
 *
 * @param key the channel's id in the database
 * @param releasedBelow retention may have removed any object with a lower number, before the
 *     database says so
 * @param shared whether other nodes add to the queue
 */
public record ChannelStore(
    long key,
    StreamHistory history,
    NumberingWitness witness,
    ContentStore contents,
    UnrecordedObjects unrecorded,
    ObjectIds ids,
    AtomicLong releasedBelow,
    SqlQueueStorage queue,
    Transactions database,
    boolean shared) {
  public static ChannelStore of(
      StreamTable.Started started,
      NumberingWitness witness,
      ContentStore contents,
      ObjectIds ids,
      Transactions database,
      boolean shared) {
    return new ChannelStore(
        started.key(),
        started.history(),
        witness,
        contents,
        new UnrecordedObjects(ids),
        ids,
        new AtomicLong(),
        new SqlQueueStorage(database, started.key(), shared),
        database,
        shared);
  }

  /** The stream in which new objects are numbered. */
  public StreamId stream() {
    return history.current().id();
  }

  /** Reads the queue into memory, in a transaction of its own. */
  public SendQueue loadQueue(Signer signer) {
    return queue.call(() -> readQueue(signer));
  }

  /** The same, within a transaction of {@link #queue}. */
  public SendQueue readQueue(Signer signer) {
    return new SendQueue(queue, stream(), signer, ids::next);
  }

  public DuplicateMemory duplicates() {
    return new DuplicateMemory(key);
  }

  /** Records that an object which has been sent cannot be read any more. */
  public CompletableFuture<Integer> markUnreadable(long id) {
    return database.submit(
        sql -> {
          DuplicateMemory.forget(sql, id);
          return sql.update("UPDATE objects SET unreadable = 1 WHERE id = ?", id);
        });
  }
}
