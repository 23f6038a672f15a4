package org.evencast.client.pipeline;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import org.evencast.client.staging.StagingAreas;
import org.evencast.common.files.Durability;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Flushes what incomplete objects have stored, so that a checkpoint names only blocks that survive
 * a power cut. All that wait share one flush, and their writes go on meanwhile. Thread-safe.
 */
final class StagedFlushes {
  private static final Logger LOG = LoggerFactory.getLogger(StagedFlushes.class);

  private record Request(List<Path> files, CompletableFuture<Boolean> flushed) {}

  private final Executor pool;
  private List<Request> waiting = new ArrayList<>();
  private boolean running;

  StagedFlushes(Executor pool) {
    this.pool = pool;
  }

  /** The answer says whether all that was written to the files before this call is on the disk. */
  synchronized CompletableFuture<Boolean> flush(List<Path> files) {
    Request request = new Request(files, new CompletableFuture<>());
    waiting.add(request);
    if (!running) {
      running = true;
      pool.execute(this::run);
    }
    return request.flushed;
  }

  private void run() {
    for (List<Request> round = take(); !round.isEmpty(); round = take()) {
      flushAll(round);
    }
  }

  private synchronized List<Request> take() {
    List<Request> round = waiting;
    waiting = new ArrayList<>();
    running = !round.isEmpty();
    return round;
  }

  private static void flushAll(List<Request> requests) {
    List<Path> files = requests.stream().flatMap(request -> request.files.stream()).toList();
    try {
      Durability.flushWithNames(
          files, files.stream().map(StagingAreas::parentOf).collect(Collectors.toSet()));
      requests.forEach(request -> request.flushed.complete(true));
    } catch (IOException e) {
      LOG.debug("Cannot flush {}", files, e);
      if (e instanceof NoSuchFileException && requests.size() > 1) {
        // An object that has ended meanwhile has no files, and must not fail the others.
        requests.forEach(request -> flushAll(List.of(request)));
      } else {
        requests.forEach(request -> request.flushed.complete(false));
      }
    }
  }
}
