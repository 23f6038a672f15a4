package org.evencast.client.catchup;

import java.io.IOException;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.evencast.client.catchup.Download.Result;
import org.evencast.client.catchup.StreamAccess.Admission;
import org.evencast.client.catchup.StreamAccess.Refusal;
import org.evencast.client.catchup.StreamAccess.Slot;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Description;
import org.evencast.wire.WireException;
import org.jspecify.annotations.Nullable;

/** One try for each object that a stream has left to catch-up, oldest first. */
final class CatchUpAttempt {
  /** For fewer objects of a page, asking for each one's INFO costs less than the page. */
  private static final int WORTH_A_PAGE = 4;

  private static final int ADMISSION_SECONDS = 10;

  /** Room usually comes back within this many waits, as other objects are published. */
  private static final int ROOM_WAITS = 20;

  private static final long ROOM_WAIT_MS = 25;

  private final CatchUpWorkers workers;
  private final StreamLedger stream;
  private final StreamAccess access;
  private final CatchUpClient service;
  private final Semaphore unfinished;
  private final Map<Result, Ranges> results = new EnumMap<>(Result.class);
  private volatile @Nullable IOException failure;

  CatchUpAttempt(
      CatchUpWorkers workers, StreamLedger stream, StreamAccess access, CatchUpClient service) {
    this.workers = workers;
    this.stream = stream;
    this.access = access;
    this.service = service;
    this.unfinished = new Semaphore(workers.window());
  }

  /** Returns when every object has had its try, or soon after the service has failed. */
  void run() throws InterruptedException {
    try {
      long next = 0;
      for (Ranges wanted = stream.toFetch(0).join();
          !wanted.isEmpty() && failure == null;
          wanted = stream.toFetch(next).join()) {
        next = fetchPage(wanted);
      }
    } catch (IOException e) {
      failure = e;
    }
    unfinished.acquire(workers.window());
  }

  @Nullable IOException failure() {
    return failure;
  }

  /** The objects whose try ended in this way. */
  synchronized Ranges objects(Result result) {
    return results.computeIfAbsent(result, unused -> new Ranges());
  }

  /** Starts on the wanted objects of the first page that has any, and returns where that ends. */
  private long fetchPage(Ranges wanted) throws IOException, InterruptedException {
    long first = wanted.start(0) - wanted.start(0) % CatchUpClient.PAGE;
    long end = first + CatchUpClient.PAGE;
    wanted.remove(end, Long.MAX_VALUE);
    Map<Long, byte[]> infos = new HashMap<>();
    long lastListed = -1;
    if (wanted.count() >= WORTH_A_PAGE) {
      for (byte[] info : service.infos(first)) {
        long object = describe(info).position().object();
        infos.put(object, info);
        lastListed = Math.max(lastListed, object);
      }
    }
    for (long object = wanted.start(0);
        object < end && failure == null;
        object = wanted.next(object + 1)) {
      byte[] info = infos.get(object);
      if (info == null && object < lastListed) {
        note(object, Result.GONE);
      } else {
        start(object, info);
      }
    }
    return end;
  }

  private void start(long object, byte @Nullable [] info) throws InterruptedException {
    unfinished.acquire();
    try {
      workers.transfers().execute(() -> attempt(object, info));
    } catch (RejectedExecutionException e) {
      throw new InterruptedException("the station is stopping");
    }
  }

  private void attempt(long object, byte @Nullable [] info) {
    CompletableFuture<Result> result = CompletableFuture.completedFuture(Result.POSTPONED);
    try {
      if (failure == null) {
        result = fetch(object, info != null ? info : service.info(object));
      }
    } catch (IOException e) {
      failure = e;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    CompletableFuture<?> unused =
        result
            .thenAccept(ended -> note(object, ended))
            .whenComplete((noted, error) -> unfinished.release());
  }

  private CompletableFuture<Result> fetch(long object, byte @Nullable [] info)
      throws IOException, InterruptedException {
    if (info == null) {
      return CompletableFuture.completedFuture(Result.GONE);
    }
    Description description = describe(info);
    if (description.position().object() != object) {
      throw new IOException("it describes another object than was asked for");
    }
    if (!access.believes(info)) {
      throw new IOException("it gives a description that no trusted key has signed");
    }
    Admission admission = admit(description, info);
    for (int wait = 0; admission == Refusal.NOT_NOW && wait < ROOM_WAITS; wait++) {
      Thread.sleep(ROOM_WAIT_MS);
      admission = admit(description, info);
    }
    if (admission instanceof Slot slot) {
      return new Download(service, access, slot, info, workers.fetchedBytes()::add)
          .run(description);
    }
    return CompletableFuture.completedFuture(
        admission == Refusal.TOO_LARGE ? Result.TOO_LARGE : Result.POSTPONED);
  }

  private Admission admit(Description description, byte[] info) throws InterruptedException {
    CompletableFuture<Admission> answer = access.admit(description, info);
    try {
      return answer.get(ADMISSION_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      if (answer.cancel(false) || answer.isCompletedExceptionally()) {
        return Refusal.NOT_NOW;
      }
      return answer.join();
    }
  }

  private Description describe(byte[] info) throws IOException {
    try {
      Description description = Description.decode(info);
      if (description.channelId() != stream.id().channelId()
          || description.epoch() != stream.id().epoch()
          || description.hash() == null) {
        throw new IOException("it describes an object of another stream, or gives no hash");
      }
      return description;
    } catch (WireException e) {
      throw new IOException("it gives a malformed description: " + e.getMessage(), e);
    }
  }

  private synchronized void note(long object, Result result) {
    objects(result).add(object);
  }
}
