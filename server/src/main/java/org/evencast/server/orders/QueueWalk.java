package org.evencast.server.orders;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.evencast.server.store.StoreSchema.IS_QUEUED;
import static org.evencast.server.store.StoreSchema.IS_UNFINISHED;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.evencast.common.status.Wording;
import org.evencast.server.orders.LatestVersions.Place;
import org.evencast.server.orders.QueueOrder.Action;
import org.evencast.server.queue.ObjectRow;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.QueueEdits;
import org.evencast.wire.BundleIndex;
import org.jspecify.annotations.Nullable;

/**
 * Withdraws or expedites the queued files that an order matches, a few objects to a transaction.
 */
final class QueueWalk {
  /** The rest of a bundle takes up to a megabyte of memory. */
  private static final int PAGE = 16;

  /** The matching files of a queued object, and the bundle of the others if that is needed. */
  private record Match(ObjectRow row, List<BundleIndex.Entry> files, @Nullable SealedObject rest) {}

  private final OrderProgress progress;
  private final QueueOrder order;
  private final QueueAccess queue;
  private final Catalogue catalogue;
  private final long channel;

  QueueWalk(OrderProgress progress, QueueAccess queue, Catalogue catalogue, long channel) {
    this.progress = progress;
    this.order = progress.order;
    this.queue = queue;
    this.catalogue = catalogue;
    this.channel = channel;
  }

  void begin() throws IOException {
    editQueueAfter(0);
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
    progress.after(
        matches.isEmpty() ? completedFuture(0L) : queue.edit(edits -> apply(matches, edits)),
        files -> {
          progress.count(files);
          queue
              .counters()
              .add(QueueCounter.FILES_WITHDRAWN, order.action() == Action.WITHDRAW ? files : 0);
          // Another order may have cut a bundle meanwhile, so its rest is looked at again.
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
    progress.finish(
        (withdraws ? "Withdrew " : "Expedited ") + Wording.count(progress.done(), "file") + ".",
        latest,
        withdraws || progress.done() == 0
            ? OrderProgress.list("Too late for %s, sent or on the air", numbered)
            : "");
  }
}
