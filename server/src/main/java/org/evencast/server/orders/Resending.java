package org.evencast.server.orders;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import org.evencast.common.files.IoCall;
import org.evencast.common.status.Wording;
import org.evencast.common.threads.Futures;
import org.evencast.common.units.ByteSize;
import org.evencast.server.orders.LatestVersions.Found;
import org.evencast.server.orders.LatestVersions.Place;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.QueueEdits;
import org.evencast.server.store.StoredContent;
import org.jspecify.annotations.Nullable;

/** Queues a copy of each stored file that an order matches, one object at a time. */
final class Resending {
  private final OrderProgress progress;
  private final QueueOrder order;
  private final QueueAccess queue;
  private final Catalogue catalogue;
  private final long channel;

  Resending(OrderProgress progress, QueueAccess queue, Catalogue catalogue, long channel) {
    this.progress = progress;
    this.order = progress.order;
    this.queue = queue;
    this.catalogue = catalogue;
    this.channel = channel;
  }

  void begin(ByteSize queueSize) throws IOException {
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
    if (bytes > 0 && queued + bytes > queueSize.bytes() && (queued > 0 || retained.size() > 1)) {
      throw new IOException(
          "%s more would pass the queue-size of %s; resend fewer at a time"
              .formatted(new ByteSize(bytes), queueSize));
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
      progress.finish(
          "Queued "
              + Wording.count(progress.done(), "file")
              + " again."
              + (waiting == 0
                  ? ""
                  : " Still in the queue: " + Wording.count(waiting, "file") + "."),
          latest,
          OrderProgress.list("Not in the store any more: %s", gone));
      return;
    }

    Map.Entry<Long, Set<String>> next = objects.next();
    Set<String> names = next.getValue();
    progress.after(
        attempt(() -> resend(next.getKey(), names)).handle(Resending::wasStillStored),
        stored -> {
          if (stored) {
            progress.count(names.size());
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
      return queue.resend(object, queue.contents().content(object).asSource(), progress.worker);
    }
    SealedObject cut =
        BundleCutter.cut(queue.contents(), object, file -> names.contains(file.name()));
    return queue.resend(
        cut.withIndexOnly(), queue.contents().content(cut).asSource(), progress.worker);
  }

  /** Retention may have come first. */
  private static boolean wasStillStored(@Nullable Object result, @Nullable Throwable failure) {
    Throwable cause = failure == null ? null : Futures.causeOf(failure);
    if (cause != null && !(cause instanceof IOException error && StoredContent.isGone(error))) {
      throw new CompletionException(cause);
    }
    return cause == null;
  }

  private static CompletableFuture<?> attempt(IoCall<CompletableFuture<?>> work) {
    try {
      return work.run();
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
  }
}
