package org.evencast.server.orders;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.evencast.server.store.StoreSchema.IS_QUEUED;
import static org.evencast.server.store.StoreSchema.IS_UNFINISHED;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import org.evencast.common.files.FileNames;
import org.evencast.common.files.IoCall;
import org.evencast.common.status.Wording;
import org.evencast.common.units.ByteSize;
import org.evencast.server.orders.LatestVersions.Found;
import org.evencast.server.orders.LatestVersions.Place;
import org.evencast.server.orders.QueueOrder.Action;
import org.evencast.server.orders.QueueOrder.Outcome;
import org.evencast.server.queue.ObjectRow;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.QueueEdits;
import org.evencast.server.store.StoredContent;
import org.evencast.wire.BundleIndex;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out one order, a few objects to a transaction, while the channel goes on sending. A crash
 * leaves each file done or not done, so the order can be given again. Confined to its worker.
 */
public final class OrderRunner {
  private static final Logger LOG = LoggerFactory.getLogger(OrderRunner.class);

  /** The rest of a bundle takes up to a megabyte of memory. */
  private static final int PAGE = 16;

  private static final int MOST_NAMED = 5;

  /** The matching files of a queued object, and the bundle of the others if that is needed. */
  private record Match(ObjectRow row, List<BundleIndex.Entry> files, @Nullable SealedObject rest) {}

  private final QueueOrder order;
  private final ChannelConfig config;
  private final QueueAccess queue;
  private final Catalogue catalogue;
  private final Executor worker;
  private final CompletableFuture<Outcome> outcome = new CompletableFuture<>();
  private long channel;
  private long done;

  private OrderRunner(
      QueueOrder order,
      ChannelConfig config,
      QueueAccess queue,
      Catalogue catalogue,
      Executor worker) {
    this.order = order;
    this.config = config;
    this.queue = queue;
    this.catalogue = catalogue;
    this.worker = worker;
  }

  /** Never blocks. If the result is cancelled, the order stops at its next step. */
  public static CompletableFuture<Outcome> start(
      QueueOrder order,
      ChannelConfig config,
      QueueAccess queue,
      Catalogue catalogue,
      Executor worker) {
    OrderRunner runner = new OrderRunner(order, config, queue, catalogue, worker);
    runner.after(queue.edit(QueueEdits::channel), runner::begin);
    return runner.outcome;
  }

  private void begin(long key) throws IOException {
    channel = key;
    switch (order.action()) {
      case PAUSE, RESUME -> setPaused(order.action() == Action.PAUSE);
      case RESEND -> planResending();
      case WITHDRAW, EXPEDITE -> {
        if (order.action() == Action.WITHDRAW && config.coding().stock()) {
          throw new IOException("stock NORM receivers cannot be told of a withdrawal");
        }
        editQueueAfter(0);
      }
    }
  }

  private void setPaused(boolean paused) {
    after(
        queue.edit(edits -> edits.setPaused(paused)),
        changed -> {
          String news =
              paused
                  ? "Paused. Files that are on the air are completed; the others wait."
                  : "Resumed.";
          finish(changed ? news : paused ? "It was paused already." : "It was not paused.", true);
        });
  }

  private void editQueueAfter(long id) throws IOException {
    String which =
        "INDEXED BY unfinished WHERE channel = ? AND %s AND %s AND id > ? ORDER BY id LIMIT ?"
            .formatted(IS_UNFINISHED, IS_QUEUED);
    List<ObjectRow> page = catalogue.read(sql -> Catalogue.rows(sql, which, channel, id, PAGE));
    if (page.isEmpty()) {
      sumUpEdits();
      return;
    }

    List<Match> matches = new ArrayList<>();
    for (ObjectRow row : page) {
      List<BundleIndex.Entry> files =
          row.object().entries().stream()
              .filter(file -> !file.expired() && order.matches(file.name()))
              .toList();
      if (!files.isEmpty()) {
        boolean cuts = order.action() == Action.WITHDRAW && files.size() < row.object().files();
        matches.add(
            new Match(
                row,
                files,
                cuts
                    ? BundleCutter.cut(
                        queue.contents(), row.object(), file -> !order.matches(file.name()))
                    : null));
      }
    }
    after(
        matches.isEmpty() ? completedFuture(0L) : queue.edit(edits -> apply(matches, edits)),
        files -> {
          done += files;
          queue
              .counters()
              .add(QueueCounter.FILES_WITHDRAWN, order.action() == Action.WITHDRAW ? files : 0);
          // Another order may have cut a bundle meanwhile, so what is left of it is looked at
          // again.
          boolean overtaken =
              order.action() == Action.WITHDRAW
                  && files < matches.stream().mapToLong(match -> match.files.size()).sum();
          editQueueAfter(overtaken ? id : page.get(page.size() - 1).id());
        });
  }

  private long apply(List<Match> matches, QueueEdits edits) throws SQLException {
    long files = 0;
    for (Match match : matches) {
      boolean inTime =
          order.action() == Action.WITHDRAW
              ? edits.withdraw(match.row, match.files, match.rest)
              : edits.expedite(match.row.object());
      files += inTime ? match.files.size() : 0;
    }
    return files;
  }

  /**
   * An expedited file may be on the air by now, so only a withdrawal can be told to be too late.
   */
  private void sumUpEdits() throws IOException {
    LatestVersions latest = LatestVersions.find(catalogue, channel, order);
    List<String> numbered =
        latest.namesIn(place -> place == Place.RETAINED || place == Place.RELEASED);
    boolean withdraws = order.action() == Action.WITHDRAW;
    finish(
        (withdraws ? "Withdrew " : "Expedited ") + Wording.count(done, "file") + ".",
        latest,
        withdraws || done == 0 ? list("Too late for %s, sent or on the air", numbered) : "");
  }

  private void planResending() throws IOException {
    LatestVersions latest = LatestVersions.find(catalogue, channel, order);
    if (latest.hasOverflowed()) {
      throw new IOException(
          "over "
              + Wording.count(LatestVersions.MOST_NAMES, "file")
              + " match; resend fewer at a time");
    }
    List<Found> retained =
        latest.all().stream().filter(file -> file.place() == Place.RETAINED).toList();
    long bytes = retained.stream().mapToLong(Found::bytes).sum();
    long queued = catalogue.read(sql -> QueueEdits.queuedBytes(sql, channel));
    // Like the intake, an empty queue takes one file of any size.
    if (bytes > 0
        && queued + bytes > config.policy().queueSize().bytes()
        && (queued > 0 || retained.size() > 1)) {
      throw new IOException(
          "%s more would pass the queue-size of %s; resend fewer at a time"
              .formatted(new ByteSize(bytes), config.policy().queueSize()));
    }

    Map<Long, Set<String>> byObject =
        retained.stream()
            .collect(
                Collectors.groupingBy(
                    Found::object,
                    TreeMap::new,
                    Collectors.mapping(Found::name, Collectors.toSet())));
    List<String> gone =
        new ArrayList<>(latest.namesIn(place -> place == Place.RELEASED || place == Place.DROPPED));
    resendNext(byObject.entrySet().iterator(), latest, gone);
  }

  private void resendNext(
      Iterator<Map.Entry<Long, Set<String>>> objects, LatestVersions latest, List<String> gone) {
    if (!objects.hasNext()) {
      int waiting = latest.namesIn(place -> place == Place.QUEUED).size();
      finish(
          "Queued "
              + Wording.count(done, "file")
              + " again."
              + (waiting == 0
                  ? ""
                  : " Still in the queue: " + Wording.count(waiting, "file") + "."),
          latest,
          list("Not in the store any more: %s", gone));
      return;
    }

    Map.Entry<Long, Set<String>> next = objects.next();
    Set<String> names = next.getValue();
    after(
        attempt(() -> resend(next.getKey(), names)).handle(OrderRunner::wasStillStored),
        stored -> {
          if (stored) {
            done += names.size();
            queue.counters().add(QueueCounter.FILES_RESENT, names.size());
          } else {
            gone.addAll(names);
          }
          resendNext(objects, latest, gone);
        });
  }

  private CompletableFuture<?> resend(long id, Set<String> names) throws IOException {
    SealedObject object =
        catalogue.byId(id).orElseThrow(() -> new NoSuchFileException("object " + id)).object();
    if (object.index() == null) {
      return queue.resend(object, queue.contents().content(object).asSource(), worker);
    }
    SealedObject cut =
        BundleCutter.cut(queue.contents(), object, file -> names.contains(file.name()));
    return queue.resend(cut.withIndexOnly(), queue.contents().content(cut).asSource(), worker);
  }

  /** Retention may have come first. */
  private static boolean wasStillStored(@Nullable Object result, @Nullable Throwable failure) {
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    if (cause != null && !(cause instanceof IOException error && StoredContent.isGone(error))) {
      throw new CompletionException(cause);
    }
    return cause == null;
  }

  private static String list(String heading, List<String> names) {
    return names.isEmpty()
        ? ""
        : " "
            + heading.formatted(Wording.count(names.size(), "file"))
            + " ("
            + Wording.list(names.stream().map(FileNames::printable).toList(), MOST_NAMED)
            + ").";
  }

  private void finish(String achieved, LatestVersions latest, String failed) {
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

  private void finish(String message, boolean complete) {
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

  private interface Step<T> {
    void take(T result) throws IOException;
  }

  /** Takes the next step on the worker, or ends the order with the failure. */
  @SuppressWarnings("FutureReturnValueIgnored") // Every failure reaches the outcome.
  private <T> void after(CompletableFuture<T> work, Step<T> next) {
    work.whenCompleteAsync(
        (result, failure) -> {
          try {
            if (failure != null) {
              fail(
                  failure instanceof CompletionException && failure.getCause() != null
                      ? failure.getCause()
                      : failure);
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
            ? queue.contents().describe(error)
            : failure.getMessage();
    String message = "It stopped after " + Wording.count(done, "file") + ": " + reason;
    LOG.warn("Channel {}: {}: {}", order.channel(), describeOrder(), message);
    outcome.completeExceptionally(new IOException(message, failure));
  }

  private static CompletableFuture<?> attempt(IoCall<CompletableFuture<?>> work) {
    try {
      return work.run();
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
  }
}
