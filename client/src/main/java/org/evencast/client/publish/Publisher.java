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
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.evencast.client.ledger.Intent;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.client.publish.Verified.Member;
import org.evencast.client.settings.Limits;
import org.evencast.client.staging.DiskTroubles;
import org.evencast.client.staging.ObjectKey;
import org.evencast.client.staging.StagingAreas;
import org.evencast.common.files.CrashPoints;
import org.evencast.common.files.Utf8Paths;
import org.evencast.common.threads.Threads;
import org.evencast.wire.StreamId;

/**
 * The one thread that makes files appear: flush, record the intent, rename, record it done.
 *
 * <p>Whatever is waiting shares those steps. A file whose destination cannot be written waits in
 * staging while others pass. The limit for incomplete objects bounds the queue.
 */
public final class Publisher implements AutoCloseable {
  /** Bounds how long a bulletin waits behind a flood. */
  private static final int LARGEST_BATCH = 1024;

  private static final long RETRY_NS = Duration.ofSeconds(1).toNanos();

  private record Entry(Verified object, Publication job) {}

  /** An intent of the last run. */
  private record Inherited(Intent intent, Publication job, StreamId stream) {}

  public final Rules rules = new Rules();

  private final Ledger ledger;
  private final StagingAreas areas;
  private final DiskTroubles troubles;
  private final FileListener listener;
  private final boolean durable;
  private final Mover mover;
  private final Thread thread = Threads.daemon("publish", this::run);
  private final BlockingQueue<Runnable> inbox = new LinkedBlockingQueue<>();
  private final Queue<Entry> due = new ArrayDeque<>();
  private final List<Entry> held = new ArrayList<>();

  /** Whether these were carried out cannot be seen until their disk is mounted. */
  private List<Inherited> undecided = new ArrayList<>();

  private volatile int waitingFiles;
  private boolean retrying = true;
  private boolean running = true;

  public Publisher(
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
    mover = new Mover(ledger, areas, troubles, listener, rules, limits, durable);
  }

  /**
   * Carries out the intents that the last run left open, and starts the thread.
   *
   * @return for each object that had some, a future that completes once they are dealt with
   */
  public Map<ObjectKey, CompletableFuture<Outcome>> start(List<Intent> open) {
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
    mover.retry();
    thread.start();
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
  public CompletableFuture<Outcome> publish(Verified object, Runnable onRecorded) {
    Publication job =
        new Publication(
            object.files(), object.files().size(), object.description().size(), onRecorded);
    inbox.add(() -> due.add(new Entry(object, job)));
    return job.outcome;
  }

  /** How many recorded files wait for their places. Any thread may ask. */
  public int waitingFiles() {
    return waitingFiles;
  }

  /** From now on, what cannot be published at once fails. */
  public void stopRetrying() {
    inbox.add(() -> retrying = false);
  }

  /** Ends the thread after the present batch, without waiting for a disk that hangs. */
  @Override
  public void close() {
    inbox.add(() -> running = false);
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
    Path directory = Destinations.path(intent.directory());
    Path target = Utf8Paths.resolve(directory, intent.name());
    Path staged = areas.find(stagedName(intent));
    Path found = staged == null ? target : staged;
    Member file = new Member(intent.name(), found.toFile().length(), 0, found, true);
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

  private void run() {
    long retryNs = System.nanoTime() + RETRY_NS;
    try {
      while (running) {
        long waitNs = due.isEmpty() ? retryNs - System.nanoTime() : 0;
        for (Runnable task = inbox.poll(waitNs, TimeUnit.NANOSECONDS);
            task != null;
            task = inbox.poll()) {
          task.run();
        }
        if (System.nanoTime() - retryNs >= 0) {
          due.addAll(held);
          held.clear();
          recover();
          mover.retry();
          retryNs = System.nanoTime() + RETRY_NS;
        }
        if (running && !due.isEmpty()) {
          publishBatch();
        }
        waitingFiles = mover.waiting.size() + undecided.size();
        if (!retrying) {
          held.forEach(entry -> entry.job.abandon());
          held.clear();
          mover.stop();
          undecided.forEach(inherited -> inherited.job.account(1, false));
          undecided.clear();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void publishBatch() {
    Namesakes namesakes = new Namesakes(mover.waiting::hasTarget);
    PublishBatch batch = new PublishBatch(rules, namesakes);
    fill(batch, Math.max(1, Math.min(LARGEST_BATCH, ledger.batchFiles() - mover.waiting.size())));
    try {
      if (durable) {
        batch.flush();
      }
    } catch (IOException e) {
      // After a failed flush the kernel may have dropped the pages, so trying again proves nothing.
      batch.abandon().forEach(directory -> troubles.report(directory, directory, e));
      return;
    }
    CrashPoints.reach("client.flushed");
    List<Move> moves = batch.intend(listener);
    CrashPoints.reach("client.intended");
    mover.move(moves, namesakes);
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
}
