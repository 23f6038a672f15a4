package org.evencast.client.publish;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.evencast.client.ledger.Intent;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.ledger.PathText;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.client.publish.VerifiedObject.Member;
import org.evencast.client.settings.Limits;
import org.evencast.client.staging.DiskTroubles;
import org.evencast.client.staging.ObjectKey;
import org.evencast.client.staging.StagingAreas;
import org.evencast.common.files.CrashPoints;
import org.evencast.common.files.Utf8Paths;
import org.evencast.common.host.Host;
import org.evencast.common.host.HostClock;
import org.evencast.common.host.Worker;
import org.evencast.common.threads.Supervisor;
import org.evencast.wire.StreamId;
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

  private record Entry(VerifiedObject object, Publication job) {}

  /** An intent of the last run. */
  private record Inherited(Intent intent, Publication job, StreamId stream) {}

  public final StreamSubscriptions rules = new StreamSubscriptions();

  private final Ledger ledger;
  private final StagingAreas areas;
  private final DiskTroubles troubles;
  private final FileListener listener;
  private final boolean durable;
  private final Mover mover;
  private final HostClock clock;
  private final Worker worker;
  private final Queue<Entry> due = new ArrayDeque<>();
  private final List<Entry> held = new ArrayList<>();

  /** Whether these were carried out cannot be seen until their disk is mounted. */
  private List<Inherited> undecided = new ArrayList<>();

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
    this.areas = areas;
    this.troubles = troubles;
    this.listener = listener;
    this.durable = durable;
    clock = host.clock();
    worker = host.newWorker("publish", 1);
    mover = new Mover(worker, ledger, areas, troubles, listener, rules, limits, durable);
  }

  /**
   * Carries out the intents that the last run left open.
   *
   * @return for each object that had some, a future that completes once they are dealt with
   */
  public Map<ObjectKey, CompletableFuture<PublishOutcome>> start(List<Intent> open) {
    Map<Long, StreamId> streams =
        ledger.streams().stream().collect(Collectors.toMap(StreamLedger::key, StreamLedger::id));
    Map<ObjectKey, Long> counts =
        open.stream().collect(Collectors.groupingBy(Publisher::keyOf, Collectors.counting()));
    Map<ObjectKey, Publication> jobs = new HashMap<>();
    for (Intent intent : open) {
      Publication job =
          jobs.computeIfAbsent(
              keyOf(intent),
              key ->
                  new Publication(List.of(), counts.getOrDefault(key, 0L).intValue(), 0, () -> {}));
      undecided.add(
          new Inherited(intent, job, Objects.requireNonNull(streams.get(intent.stream()))));
    }
    recover();
    worker.execute(this::askForRetry);
    return jobs.entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().outcome));
  }

  /** The name of an intent's file in staging. */
  public static String stagedName(Intent intent) {
    return keyOf(intent).fileName(intent.file());
  }

  /**
   * Queues an object, from any thread.
   *
   * @param onRecorded runs once the ledger has been told of each of its files
   */
  public CompletableFuture<PublishOutcome> publish(VerifiedObject object, Runnable onRecorded) {
    Publication job =
        new Publication(
            object.files(), object.files().size(), object.description().size(), onRecorded);
    worker.execute(
        () -> {
          due.add(new Entry(object, job));
          askForTurn();
        });
    return job.outcome;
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

  private void recover() {
    List<Inherited> all = undecided;
    undecided = new ArrayList<>();
    List<Move> published = new ArrayList<>();
    all.forEach(inherited -> recover(inherited, published));
    if (!published.isEmpty()) {
      mover.record(published);
    }
  }

  private void recover(Inherited inherited, List<Move> published) {
    Intent intent = inherited.intent;
    Path directory = PathText.toPath(areas.home().getFileSystem(), intent.directory());
    Path target = Utf8Paths.resolve(directory, intent.name());
    Path staged = areas.find(stagedName(intent));
    Path found = staged == null ? target : staged;
    Member file = new Member(intent.name(), sizeOrZero(found), 0, found, true);
    Path top =
        rules
            .of(inherited.stream)
            .map(rule -> rule.directory(inherited.stream))
            .filter(directory::startsWith)
            .orElse(directory);
    Move move = new Move(inherited.job, inherited.stream, top, directory, intent, file, 0);
    if (staged != null) {
      mover.waiting.add(move);
      return;
    }
    try {
      areas.mounts().require(target);
    } catch (IOException e) {
      troubles.report(top, target, e);
      undecided.add(inherited);
      return;
    }
    if (areas.lacksAreaAbove(target) && !Files.exists(target)) {
      mover.withdraw(move);
    } else {
      published.add(move);
    }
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
                  retryIfDue().thenCompose(unused -> publishBatch()).thenRun(this::endTurn)));
    }
  }

  private CompletableFuture<@Nullable Void> retryIfDue() {
    if (!retryIsDue || phase == Phase.CLOSED) {
      return DONE;
    }
    retryIsDue = false;
    due.addAll(held);
    held.clear();
    recover();
    return mover.retry().thenRun(() -> worker.after(RETRY_PAUSE, this::askForRetry));
  }

  private void endTurn() {
    waitingFiles = mover.waiting.size() + undecided.size();
    if (phase == Phase.STOPPING) {
      held.forEach(entry -> entry.job.abandon());
      held.clear();
      mover.stop();
      undecided.forEach(inherited -> inherited.job.account(1, false));
      undecided.clear();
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
    NameChooser names = new NameChooser(mover.waiting::hasTarget);
    PublishBatch batch = new PublishBatch(rules, names, clock.instant());
    fill(batch, Math.max(1, Math.min(LARGEST_BATCH, ledger.batchFiles() - mover.waiting.size())));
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
        .intend(listener, worker)
        .thenCompose(
            moves -> {
              CrashPoints.reach("client.intended");
              return mover.move(moves, names);
            });
  }

  private void fill(PublishBatch batch, int room) {
    while (batch.size() < room && !due.isEmpty()) {
      Entry entry = due.remove();
      if (entry.job.waiting.isEmpty()) {
        continue;
      }
      if (mover.waiting.isBackedUp(entry.object.directory())) {
        held.add(entry);
        continue;
      }
      batch.add(entry.object, entry.job, room - batch.size());
      if (!entry.job.waiting.isEmpty()) {
        due.add(entry);
      }
    }
  }

  private static ObjectKey keyOf(Intent intent) {
    return new ObjectKey(intent.stream(), intent.object());
  }

  private static long sizeOrZero(Path file) {
    try {
      return Files.size(file);
    } catch (IOException e) {
      return 0;
    }
  }
}
