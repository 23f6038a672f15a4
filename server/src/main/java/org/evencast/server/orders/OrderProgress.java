package org.evencast.server.orders;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.evencast.common.files.FileNames;
import org.evencast.common.status.Wording;
import org.evencast.common.threads.Futures;
import org.evencast.server.orders.QueueOrder.Outcome;
import org.evencast.server.store.ContentStore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes one order from step to step, counts its files, and gives and logs its answer. */
final class OrderProgress {
  private static final Logger LOG = LoggerFactory.getLogger(OrderProgress.class);
  private static final int MOST_NAMED = 5;

  final QueueOrder order;
  final Executor worker;
  final CompletableFuture<Outcome> outcome = new CompletableFuture<>();
  private final ContentStore contents;
  private long done;

  OrderProgress(QueueOrder order, ContentStore contents, Executor worker) {
    this.order = order;
    this.contents = contents;
    this.worker = worker;
  }

  void count(long files) {
    done += files;
  }

  /** For how many files it has been carried out. */
  long done() {
    return done;
  }

  /** A sentence that names the first few files; {@code heading} takes their count. */
  static String list(String heading, List<String> names) {
    return names.isEmpty()
        ? ""
        : " "
            + heading.formatted(Wording.count(names.size(), "file"))
            + " ("
            + Wording.list(names.stream().map(FileNames::printable).toList(), MOST_NAMED)
            + ").";
  }

  void finish(String achieved, LatestVersions latest, String failed) {
    List<String> unmatched =
        order.patterns().stream()
            .filter(pattern -> !latest.hasMatchFor(pattern))
            .map(FileNames::printable)
            .toList();
    String unknown =
        unmatched.isEmpty()
            ? ""
            : " Nothing in the queue or its history matches "
                + Wording.list(unmatched, MOST_NAMED)
                + ".";
    finish(achieved + failed + unknown, failed.isEmpty() && unknown.isEmpty());
  }

  void finish(String message, boolean complete) {
    LOG.info("Channel {}: {}: {}", order.channel(), describeOrder(), message);
    outcome.complete(new Outcome(done, complete, message));
  }

  private String describeOrder() {
    return ("order to "
            + order.action().word()
            + " "
            + Wording.list(
                order.patterns().stream().map(FileNames::printable).toList(), MOST_NAMED))
        .strip();
  }

  interface Step<T> {
    void take(T result) throws IOException;
  }

  /** Takes the next step on the worker, or ends the order with the failure. */
  @SuppressWarnings("FutureReturnValueIgnored") // Every failure reaches the outcome.
  <T> void after(CompletableFuture<T> work, Step<T> next) {
    work.whenCompleteAsync(
        (result, failure) -> {
          try {
            if (failure != null) {
              fail(Futures.causeOf(failure));
            } else if (!outcome.isDone()) {
              next.take(result);
            }
          } catch (IOException | RuntimeException e) {
            fail(e);
          }
        },
        worker);
  }

  private void fail(Throwable failure) {
    String reason =
        failure instanceof FileSystemException error
            ? contents.describe(error)
            : failure.getMessage();
    String message = "It stopped after " + Wording.count(done, "file") + ": " + reason;
    LOG.warn("Channel {}: {}: {}", order.channel(), describeOrder(), message);
    outcome.completeExceptionally(new IOException(message, failure));
  }
}
