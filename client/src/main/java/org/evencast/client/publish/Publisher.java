package org.evencast.client.publish;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.settings.Limits;
import org.evencast.client.staging.DiskTroubles;
import org.evencast.client.staging.ObjectKey;
import org.evencast.client.staging.StagingAreas;
import org.evencast.common.files.CrashPoints;
import org.evencast.common.host.Host;
import org.evencast.common.host.HostClock;
import org.evencast.common.host.Worker;
import org.evencast.common.threads.Supervisor;
import org.jspecify.annotations.Nullable;

/**
 * The one thread that makes files appear: flush, record the intent, rename, record it done.
 *
 * <p>Whatever is waiting shares those steps. A file whose destination cannot be written waits in
 * staging while others pass. The limit for incomplete objects bounds the queue.
 */
public final class Publisher implements AutoCloseable {
  /** Bounds how long a bulletin waits behind a flood. */
  private static final int LARGEST_BATCH = 1024;

  private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);

  private static final CompletableFuture<@Nullable Void> DONE =
      CompletableFuture.completedFuture(null);

  private enum Phase {
    RUNNING,
    /** What cannot be published at once is let go, for the next start. */
    STOPPING,
    CLOSED
  }

  public final StreamSubscriptions subscriptions;

  private final Ledger ledger;

  private final DiskTroubles troubles;
  private final FileListener listener;
  private final boolean durable;
  private final Mover mover;
  private final HostClock clock;
  private final Worker worker;
  private final InheritedIntents inherited;
  private final Deque<QueuedObject> due = new ArrayDeque<>();

  /**
   * Objects for a broken destination that has too many files waiting. The next retry looks again.
   */
  private final List<QueuedObject> held = new ArrayList<>();

  private volatile int waitingFiles;
  private volatile Phase phase = Phase.RUNNING;

  /** Whether a turn is queued, runs, or waits for the ledger. There is one at a time. */
  private boolean inTurn;

  private boolean retryIsDue;

  public Publisher(
      Host host,
      Ledger ledger,
      StagingAreas areas,
      DiskTroubles troubles,
      FileListener listener,
      Limits limits,
      boolean durable) {
    this.ledger = ledger;
    subscriptions = new StreamSubscriptions(ledger.oneCopy());
    this.troubles = troubles;
    this.listener = listener;
    this.durable = durable;
    clock = host.clock();
    worker = host.newWorker("publish", 1);
    mover = new Mover(worker, ledger, areas, troubles, listener, subscriptions, limits, durable);
    inherited = new InheritedIntents(areas, troubles, subscriptions, mover);
  }

  /**
   * Carries out the intents that the last run left open.
   *
   * @return for each object that had some, a future that completes once they are dealt with
   */
  public Map<ObjectKey, CompletableFuture<PublishOutcome>> start() {
    Map<ObjectKey, CompletableFuture<PublishOutcome>> outcomes = inherited.load(ledger);
    inherited.decide();
    worker.execute(this::askForRetry);
    return outcomes;
  }

  /**
   * Queues an object, from any thread.
   *
   * @param onRecorded runs once the ledger has been told of each of its files
   */
  public CompletableFuture<PublishOutcome> publish(VerifiedObject object, Runnable onRecorded) {
    QueuedObject queued = new QueuedObject(object, onRecorded);
    worker.execute(
        () -> {
          due.add(queued);
          askForTurn();
        });
    return queued.publication.outcome();
  }

  /** How many recorded files wait for their places. Any thread may ask. */
  public int waitingFiles() {
    return waitingFiles;
  }

  /** From now on, what cannot be published at once fails. */
  public void stopRetrying() {
    phase = Phase.STOPPING;
    worker.execute(this::askForTurn);
  }

  /** Ends the thread after its present step, without waiting for a disk that hangs. */
  @Override
  public void close() {
    phase = Phase.CLOSED;
    worker.close();
  }

  private void askForRetry() {
    retryIsDue = true;
    askForTurn();
  }

  /** The turn goes to the back of the worker's queue, so all that came before shares its batch. */
  private void askForTurn() {
    if (!inTurn) {
      inTurn = true;
      worker.execute(
          () ->
              Supervisor.follow(
                  retryIfDue()
                      .thenCompose(unused -> whenLedgerHasRoom())
                      .thenCompose(unused -> publishBatch())
                      .thenRun(this::endTurn)));
    }
  }

  private CompletableFuture<@Nullable Void> retryIfDue() {
    if (!retryIsDue || phase == Phase.CLOSED) {
      return DONE;
    }
    retryIsDue = false;
    due.addAll(held);
    held.clear();
    inherited.decide();
    return mover.retry().thenRun(() -> worker.after(RETRY_PAUSE, this::askForRetry));
  }

  private CompletableFuture<@Nullable Void> whenLedgerHasRoom() {
    CompletableFuture<@Nullable Void> room = ledger.whenRoomForDeliveries();
    return room.isDone() ? DONE : room.thenRunAsync(() -> {}, worker);
  }

  private void endTurn() {
    waitingFiles = mover.waitingFiles() + inherited.size();
    if (phase == Phase.STOPPING) {
      held.forEach(queued -> queued.abandonFrom(queued.taken()));
      held.clear();
      mover.stop();
      inherited.stop();
    }
    inTurn = false;
    if (retryIsDue || !due.isEmpty()) {
      askForTurn();
    }
  }

  private CompletableFuture<@Nullable Void> publishBatch() {
    if (due.isEmpty() || phase == Phase.CLOSED) {
      return DONE;
    }
    NameChooser names = mover.newNameChooser();
    PublishBatch batch = new PublishBatch(subscriptions, names, listener, clock.instant());
    fill(batch, Math.max(1, Math.min(LARGEST_BATCH, ledger.batchFiles() - mover.waitingFiles())));
    try {
      if (durable) {
        batch.flush();
      }
    } catch (IOException e) {
      // After a failed flush the kernel may have dropped the pages, so trying again proves nothing.
      batch.abandon().forEach(directory -> troubles.report(directory, directory, e));
      return DONE;
    }
    CrashPoints.reach("client.flushed");
    return batch
        .intend(worker)
        .thenCompose(
            moves -> {
              CrashPoints.reach("client.intended");
              return mover.move(moves, names);
            });
  }

  private void fill(PublishBatch batch, int room) {
    List<QueuedObject> forNextBatch = new ArrayList<>();
    while (batch.size() < room && !due.isEmpty()) {
      QueuedObject queued = due.remove();
      if (!queued.hasMore()) {
        continue; // It was abandoned when an earlier slice failed.
      }
      if (mover.isBackedUp(queued.object)) {
        held.add(queued);
        continue;
      }
      if (!batch.add(queued, room - batch.size())) {
        forNextBatch.add(queued);
      } else if (queued.hasMore() && keepsOrder(queued)) {
        forNextBatch.add(queued);
      } else if (queued.hasMore()) {
        due.add(queued);
      }
    }
    for (int i = forNextBatch.size() - 1; i >= 0; i--) {
      due.addFirst(forNextBatch.get(i));
    }
  }

  private boolean keepsOrder(QueuedObject queued) {
    return !subscriptions.sorting(queued.object.stream().id()).inOrder().isZero();
  }
}
