package org.evencast.server.daemon;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.evencast.common.files.CrashPoints;
import org.evencast.common.metrics.Counters;
import org.evencast.common.threads.Supervisor;
import org.evencast.server.core.Lane;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.queue.QueueNews;
import org.evencast.server.queue.QueueRules;
import org.evencast.server.queue.QueueState;
import org.evencast.server.queue.Retention;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.queue.SendQueue;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.store.ChannelStore;
import org.evencast.wire.Sha256;
import org.jspecify.annotations.Nullable;

/**
 * Runs a channel's {@link SendQueue} on the state thread. One transaction is under way at a time,
 * and whatever happens meanwhile goes into the next. Any thread may call, and none waits for the
 * disk.
 */
final class QueueWriter {
  private enum Phase {
    IDLE,
    /** Lasts until the packet loop has admitted the transaction's passes, which use up the room. */
    BUSY,
    CLOSED
  }

  private final SendingRuntime runtime;
  private final ChannelStore store;
  private final Supplier<ChannelConfig> config;
  private final Counters<QueueCounter> counters;
  private final Consumer<SendQueue.Result> admit;
  private volatile QueueState state;

  /** Confined to the transactions. */
  private SendQueue queue;

  // Guarded by this.
  private Phase phase = Phase.IDLE;
  private Map<Lane, Long> room = Map.of();
  private Transaction next = new Transaction();

  /** {@code admit} gets each commit on the packet loop, and answers with {@link #admitted}. */
  QueueWriter(
      SendingRuntime runtime,
      ChannelStore store,
      SendQueue queue,
      Supplier<ChannelConfig> config,
      Counters<QueueCounter> counters,
      Consumer<SendQueue.Result> admit) {
    this.runtime = runtime;
    this.store = store;
    this.queue = queue;
    this.config = config;
    this.counters = counters;
    this.admit = admit;
    state = queue.state();
  }

  /** The queue as of the latest commit. */
  QueueState state() {
    return state;
  }

  /** The result completes once they are recorded; never, if the channel has stopped. */
  synchronized CompletableFuture<?> enqueue(List<SealedObject> objects) {
    Transaction transaction = next;
    transaction.news.sealed.addAll(objects);
    commitIfDue();
    return transaction.committed;
  }

  /** Another writer has changed the queue. */
  synchronized void noteArrivals() {
    next.news.arrivals = true;
    commitIfDue();
  }

  /** Waits for the next {@link #offerRoom}, so that the news of one poll share a transaction. */
  synchronized void progressed(long id, int blocks) {
    next.news.progress.put(id, blocks);
  }

  /** Waits like {@link #progressed}. */
  synchronized void passed(long id, boolean whole) {
    next.news.passed.put(id, whole);
  }

  /** The result completes once {@link #state} includes the step. */
  synchronized CompletableFuture<?> removed(Retention.Step step) {
    Transaction transaction = next;
    transaction.news.removed.add(step);
    commitIfDue();
    return transaction.committed;
  }

  /** Says for how many bytes each lane has room now. */
  synchronized void offerRoom(Map<Lane, Long> now) {
    room = now;
    commitIfDue();
  }

  /** The core has the latest commit's passes, and this room is left. */
  synchronized void admitted(Map<Lane, Long> left) {
    if (phase == Phase.BUSY) {
      phase = Phase.IDLE;
      offerRoom(left);
    }
  }

  /** Records what has happened so far, so that the next start sends none of it again. */
  synchronized void close() {
    phase = Phase.CLOSED;
    if (!next.news.isEmpty()) {
      commit(Map.of());
    }
  }

  private synchronized boolean isClosed() {
    return phase == Phase.CLOSED;
  }

  private void commitIfDue() {
    if (phase == Phase.IDLE && (!next.news.isEmpty() || rules(room).isDue(state))) {
      phase = Phase.BUSY;
      commit(room);
    }
  }

  private void commit(Map<Lane, Long> offered) {
    Transaction transaction = next;
    next = new Transaction();
    Supervisor.follow(
        store.queue().submit(() -> transaction.run(offered)).whenComplete(transaction::end));
  }

  private QueueRules rules(Map<Lane, Long> offered) {
    ChannelConfig now = config.get();
    // After a long pause of the process a spare may have stood in, so this stream must give no more
    // numbers.
    Map<Lane, Long> usable = store.witness().hasLapsed() ? Map.of() : offered;
    return new QueueRules(now.coding(), now.policy(), usable, runtime.clock.micros());
  }

  private final class Transaction {
    final QueueNews news = new QueueNews();
    final CompletableFuture<Boolean> committed = new CompletableFuture<>();
    private int attempts;
    private int forgotten;

    SendQueue.Result run(Map<Lane, Long> offered) {
      if (attempts++ > 0) {
        // The attempt before was rolled back, and the queue in memory has its changes.
        queue = store.readQueue(runtime.signer);
      }
      queue.noticeChanges();
      QueueRules rules = rules(offered);
      forgotten = 0;
      for (SealedObject object : news.sealed) {
        Map<String, Sha256> hashes = store.unrecorded().hashes(object.id());
        forgotten +=
            store
                .queue()
                .run(
                    sql ->
                        store
                            .duplicates()
                            .note(sql, object, hashes, config.get().duplicates(), rules.nowUs()));
      }
      return queue.advance(news, rules);
    }

    void end(SendQueue.Result result, @Nullable Throwable error) {
      if (error == null) {
        publish(result);
      }
      // As a task of the loop's own, whose exceptions reach the supervisor.
      runtime.loop.execute(
          () -> {
            // A transaction is cancelled when its lease has ended, and the channel is about to
            // close.
            if (isClosed()
                || (error != null && error.getCause() instanceof CancellationException)) {
              return;
            }
            if (error != null) {
              // The database waits out a bad disk by itself, so this is a fault in the queue.
              throw new IllegalStateException(
                  "cannot update the queue of " + store.stream().channel(), error);
            }
            admit.accept(result);
          });
    }

    private void publish(SendQueue.Result result) {
      if (!news.sealed.isEmpty()) {
        CrashPoints.reach("server.recorded");
      }
      state = result.state();
      store.witness().noteNumbered(result.state().next().object());
      for (SealedObject object : news.sealed) {
        store.unrecorded().end(object.id());
        counters.add(QueueCounter.FILES_QUEUED, object.files());
        counters.add(QueueCounter.BYTES_SAVED, object.originalSize() - object.size());
      }
      counters.add(QueueCounter.DUPLICATES_FORGOTTEN, forgotten);
      if (result.expiredFiles() > 0) {
        CrashPoints.reach("server.expired");
        counters.add(QueueCounter.FILES_EXPIRED, result.expiredFiles());
      }
      committed.complete(true);
    }
  }
}
