package org.evencast.api;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.evencast.client.ledger.LedgerReader;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.client.publish.FileListener;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.Durability;
import org.evencast.common.files.FileNames;
import org.evencast.common.files.Utf8Paths;
import org.evencast.common.threads.Supervisor;
import org.evencast.common.threads.Threads;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the ledger's feed for a {@link Listener}, on a thread of its own. The ledger is the only
 * queue, so a slow listener costs no memory and holds nothing up. A file keeps the cursor.
 */
final class Notifier implements FileListener {
  private static final Logger LOG = LoggerFactory.getLogger(Receiver.class);

  /** A delivery wakes the thread; a loss is found by looking. */
  private static final long POLL_MS = 200;

  /** A crash repeats the events of about this long. */
  private static final long SAVE_NS = TimeUnit.MILLISECONDS.toNanos(POLL_MS);

  private static final long STOP_MS = 5000;

  private enum Phase {
    FOLLOWING,
    /** The station has stopped, so the feed has an end. */
    FINISHING,
    STOPPED
  }

  private interface Call {
    void run() throws Exception;
  }

  private record Delivered(
      String server, String channel, long number, String name, Path path, long size)
      implements Delivery {}

  private record Lost(
      String server, String channel, long number, long count, Optional<String> name, String cause)
      implements Loss {}

  private final Path state;
  private final Path cursorFile;
  private final Listener listener;
  private final Semaphore wake = new Semaphore(0);
  private volatile Phase phase = Phase.FOLLOWING;
  private volatile @Nullable Thread thread;
  private long cursor;
  private long savedCursor = -1;
  private long savedNs = System.nanoTime();
  private boolean failing;

  Notifier(Path state, Listener listener) {
    this.state = state;
    this.cursorFile = state.resolve("listener");
    this.listener = requireNonNull(listener);
  }

  /** Goes on where the last listener stopped; the first time, from the start of this run. */
  void start(long firstCursor) throws IOException {
    String kept =
        Files.exists(cursorFile) ? Files.readString(cursorFile, StandardCharsets.ISO_8859_1) : "";
    cursor =
        kept.matches("\\d{1,18}\n")
            ? Math.min(Long.parseLong(kept.strip()), firstCursor)
            : firstCursor;
    save();
    LedgerReader ledger = LedgerReader.open(state);
    Thread follower = Threads.daemon("listener", () -> run(ledger));
    thread = follower;
    follower.start();
  }

  @Override
  public void delivered(org.evencast.client.publish.PublishedFile delivery) {
    if (wake.availablePermits() == 0) {
      wake.release();
    }
  }

  /** Call once the station has stopped. */
  void stop() {
    Thread follower = requireNonNull(thread);
    if (follower.equals(Thread.currentThread())) {
      phase = Phase.STOPPED;
      return;
    }
    if (phase == Phase.FOLLOWING) {
      phase = Phase.FINISHING;
    }
    wake.release();
    if (!hasEnded(follower)) {
      phase = Phase.STOPPED;
      follower.interrupt();
      if (!hasEnded(follower)) {
        LOG.warn("The listener ignores its interrupt; its thread ends when it returns");
      }
    }
  }

  private static boolean hasEnded(Thread follower) {
    try {
      follower.join(STOP_MS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return !follower.isAlive();
  }

  private void run(LedgerReader ledger) {
    Supervisor.current().excuse(); // The listener may take its time: it holds nothing up.
    try (ledger) {
      for (Phase seen = phase; seen != Phase.STOPPED; seen = phase) {
        if (attempt(ledger)) {
          continue;
        } else if (seen == Phase.FINISHING) {
          break;
        }
        pause();
      }
      Thread.interrupted(); // An interrupt would close the file under the write.
      save();
    } catch (IOException e) {
      LOG.warn("The listener may hear some events again: {}", DiskErrors.describe(cursorFile, e));
    }
  }

  private void pause() {
    try {
      if (wake.tryAcquire(POLL_MS, TimeUnit.MILLISECONDS)) {
        wake.drainPermits();
      }
    } catch (InterruptedException e) {
      LOG.debug("The listener's thread was interrupted; only the phase ends it");
    }
  }

  /** Returns whether there may be more to tell at once. */
  private boolean attempt(LedgerReader ledger) {
    try {
      boolean more = tell(ledger.eventsAfter(cursor));
      failing = false;
      return more;
    } catch (IOException e) {
      if (!failing) {
        LOG.warn("The listener must wait: {}", e.getMessage());
      }
      failing = true;
      return false;
    }
  }

  private boolean tell(LedgerReader.Page page) {
    if (page.pruned() > cursor) {
      LOG.warn("The ledger has dropped events that the listener had not heard");
      advance(page.pruned(), "an overflow", listener::overflowed);
    }
    for (LedgerRow row : page.rows()) {
      if (phase != Phase.STOPPED && row.cursor() > cursor) {
        StreamId stream = requireNonNull(page.streams().get(row.stream()));
        advance(row.cursor(), requireNonNullElse(row.name(), "a loss"), () -> tell(stream, row));
      }
    }
    saveIfDue();
    return !page.rows().isEmpty();
  }

  private void tell(StreamId from, LedgerRow row) throws Exception {
    switch (row.state()) {
      case DELIVERED -> {
        String name = requireNonNull(row.name());
        String below = requireNonNull(row.directory()).substring(1) + "/" + name;
        Path path = Utf8Paths.resolve(Path.of("/"), below);
        listener.delivered(
            new Delivered(from.server(), from.channel(), row.file(), name, path, row.size()));
      }
      case LOST, EXPIRED, UNKNOWN -> {
        Optional<String> name = Optional.ofNullable(row.name());
        String cause = requireNonNullElse(row.cause(), row.state().word());
        listener.lost(
            new Lost(
                from.server(), from.channel(), Math.max(0, row.file()), row.count(), name, cause));
      }
      default -> {} // Filtered or superseded: nobody wants it.
    }
  }

  /** Makes a call and moves past its event, unless stopping cut the call short. */
  private void advance(long next, String what, Call call) {
    boolean heard = true;
    try {
      call.run();
    } catch (Throwable e) {
      heard = phase != Phase.STOPPED;
      if (heard) {
        LOG.warn("The listener failed on {}", FileNames.printable(what), e);
      }
    }
    // A listener that was stopped may have kept its interrupt, and returned with its work undone.
    boolean interrupted = Thread.interrupted();
    if (heard && !(interrupted && phase == Phase.STOPPED)) {
      cursor = next;
      saveIfDue();
    }
  }

  private void saveIfDue() {
    if (System.nanoTime() - savedNs >= SAVE_NS) {
      savedNs = System.nanoTime();
      try {
        save();
      } catch (IOException e) {
        LOG.debug("Cannot save the listener's cursor yet", e);
      }
    }
  }

  /** Flushed, since a file that a power cut had emptied would pass for a first start. */
  private void save() throws IOException {
    if (cursor != savedCursor) {
      Path draft = Files.writeString(state.resolve("listener.new"), cursor + "\n");
      Durability.flushFile(draft);
      Files.move(draft, cursorFile, ATOMIC_MOVE);
      savedCursor = cursor;
    }
  }
}
