package org.evencast.client.catchup;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.supplyAsync;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.evencast.client.catchup.Download.Result;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.common.threads.Futures;
import org.evencast.common.threads.Supervisor;
import org.evencast.common.util.Ranges;
import org.jspecify.annotations.Nullable;

/**
 * One try for each object that a stream has left to catch-up, oldest first and a page at a time.
 * Confined to the planner.
 */
final class CatchUpAttempt {
  /** For fewer objects of a page, asking for each one's INFO costs less than the page. */
  private static final int WORTH_A_PAGE = 4;

  /**
   * The wanted objects of one page, and the INFOs that the service lists for that page.
   *
   * @param end where the next page begins; {@link Ranges#NONE} if nothing more is wanted
   */
  private record Page(Ranges wanted, NavigableMap<Long, byte[]> infos, long end) {}

  private final CatchUpWorkers workers;
  private final StreamLedger stream;
  private final StreamAccess access;
  private final CatchUpClient service;
  private final WaitingDownloads waiting;

  /** The objects whose result an earlier attempt has left to this one. */
  private final Ranges inherited = new Ranges();

  private final Queue<Download> queued = new ArrayDeque<>();
  private final Map<Result, Ranges> results = new EnumMap<>(Result.class);
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

  /** Where the next page begins. There is none while one is being read, nor after the last. */
  private long nextPage = Ranges.NONE;

  /** The downloads that have left the queue, and the page that is being read. */
  private int unfinished;

  private @Nullable IOException failure;

  CatchUpAttempt(
      CatchUpWorkers workers,
      StreamLedger stream,
      StreamAccess access,
      CatchUpClient service,
      WaitingDownloads waiting) {
    this.waiting = waiting;
    waiting
        .take()
        .forEach(
            (object, result) -> {
              objects(result).add(object);
              inherited.add(object);
            });
    this.workers = workers;
    this.stream = stream;
    this.access = access;
    this.service = service;
  }

  /**
   * Completes, on the planner, when every object has had its try or soon after the service fails.
   *
   * @param probe whether to see first if the service answers, since nothing may be left to fetch
   */
  CompletableFuture<?> run(boolean probe) {
    after(
        probe ? supplyAsync(this::probe, workers.listers) : completedFuture(true),
        up -> nextPage = 0);
    return ended;
  }

  @Nullable IOException failure() {
    return failure;
  }

  /** The objects whose try ended in this way. */
  Ranges objects(Result result) {
    return results.computeIfAbsent(result, unused -> new Ranges());
  }

  private void advance() {
    while (failure == null && !queued.isEmpty() && unfinished < workers.window) {
      start(queued.remove());
    }
    if (failure == null && queued.isEmpty() && nextPage != Ranges.NONE) {
      long from = nextPage;
      nextPage = Ranges.NONE;
      after(stream.toFetch(from).thenApplyAsync(this::readPage, workers.listers), this::enqueue);
    } else if (unfinished == 0) {
      ended.complete(true);
    }
  }

  private void enqueue(Page page) {
    nextPage = page.end;
    Ranges wanted = page.wanted;
    for (long object = wanted.next(0); object != Ranges.NONE; object = wanted.next(object + 1)) {
      byte[] info = page.infos.get(object);
      if (info == null && page.infos.higherKey(object) != null) {
        objects(Result.GONE).add(object);
      } else {
        queued.add(new Download(workers, service, access, object, info));
      }
    }
  }

  private void start(Download download) {
    after(
        download.promptResult(),
        result -> {
          objects(result).add(download.object);
          if (result == Result.WAITING) {
            waiting.add(download);
          }
        });
    workers.connections.take(
        () -> {
          if (failure == null) {
            download.start();
          } else {
            download.skip();
          }
        });
  }

  /** Goes on once a step has ended. An I/O error is the service's failure. */
  private <T> void after(CompletableFuture<T> step, Consumer<T> then) {
    unfinished++;
    Supervisor.follow(
        step.handleAsync(
            (value, error) -> {
              unfinished--;
              Throwable cause = error == null ? null : Futures.causeOf(error);
              if (cause == null) {
                then.accept(value);
              } else if (cause instanceof UncheckedIOException io) {
                failure = io.getCause();
              } else {
                return ended.completeExceptionally(cause); // The ledger did not answer.
              }
              advance();
              return true;
            },
            workers.planner));
  }

  /** On a lister. */
  private boolean probe() {
    try {
      service.info(0);
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** On a lister: reads the first page that holds any of the objects. */
  private Page readPage(Ranges wanted) {
    NavigableMap<Long, byte[]> infos = new TreeMap<>();
    if (wanted.isEmpty()) {
      return new Page(wanted, infos, Ranges.NONE);
    }
    long first = wanted.start(0) - wanted.start(0) % CatchUpClient.PAGE;
    long end = first + CatchUpClient.PAGE;
    wanted.remove(end, Long.MAX_VALUE);
    wanted.removeAll(inherited);
    try {
      if (wanted.count() >= WORTH_A_PAGE) {
        for (byte[] info : service.infos(first)) {
          infos.put(service.describe(info).position().object(), info);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Page(wanted, infos, end);
  }
}
