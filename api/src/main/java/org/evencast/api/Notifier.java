package org.evencast.api;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.evencast.client.ledger.LedgerFollower;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.client.ledger.PathText;
import org.evencast.client.publish.FileListener;
import org.evencast.client.publish.PublishedFile;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.Durability;
import org.evencast.common.files.FileNames;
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
    long cursor =
        kept.matches("\\d{1,18}\n")
            ? Math.min(Long.parseLong(kept.strip()), firstCursor)
            : firstCursor;
    save(cursor);
    LedgerFollower follower = new LedgerFollower(state, cursor);
    Thread started = Threads.daemon("listener", () -> run(follower));
    thread = started;
    started.start();
  }

  @Override
  public void delivered(PublishedFile delivery) {
    if (wake.availablePermits() == 0) {
      wake.release();
    }
  }

  /** Call once the station has stopped. */
  void stop() {
    Thread running = requireNonNull(thread);
    if (running.equals(Thread.currentThread())) {
      phase = Phase.STOPPED;
      return;
    }
    if (phase == Phase.FOLLOWING) {
      phase = Phase.FINISHING;
    }
    wake.release();
    if (!hasEnded(running)) {
      phase = Phase.STOPPED;
      running.interrupt();
      if (!hasEnded(running)) {
        LOG.warn("The listener ignores its interrupt; its thread ends when it returns");
      }
    }
  }

  private static boolean hasEnded(Thread running) {
    try {
      running.join(STOP_MS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return !running.isAlive();
  }

  private void run(LedgerFollower follower) {
    Supervisor.current().excuse(); // The listener may take its time: it holds nothing up.
    try (follower) {
      for (Phase seen = phase; seen != Phase.STOPPED; seen = phase) {
        if (tellNext(follower)) {
          continue;
        } else if (seen == Phase.FINISHING) {
          break;
        }
        pause();
      }
      Thread.interrupted(); // An interrupt would close the file under the write.
      save(follower.cursor());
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
  private boolean tellNext(LedgerFollower follower) {
    try {
      List<LedgerFollower.Event> events = follower.next(upTo -> tellOverflow(follower, upTo));
      for (LedgerFollower.Event event : events) {
        LedgerRow row = event.row();
        if (phase != Phase.STOPPED
            && hears(requireNonNullElse(row.name(), "a loss"), () -> tell(event.stream(), row))) {
          follower.moveTo(row.cursor());
          saveIfDue(row.cursor());
        }
      }
      saveIfDue(follower.cursor());
      failing = false;
      return !events.isEmpty();
    } catch (IOException e) {
      if (!failing) {
        LOG.warn("The listener must wait: {}", e.getMessage());
      }
      failing = true;
      return false;
    }
  }

  private void tellOverflow(LedgerFollower follower, long upTo) {
    LOG.warn("The ledger has dropped events that the listener had not heard");
    if (hears("an overflow", listener::overflowed)) {
      follower.moveTo(upTo);
      saveIfDue(upTo);
    }
  }

  private void tell(StreamId from, LedgerRow row) throws Exception {
    switch (row.state()) {
      case DELIVERED -> {
        String name = requireNonNull(row.name());
        Path path = PathText.toPath(state.getFileSystem(), row.directory() + "/" + name);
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
      default -> {} // Filtered, superseded or withdrawn: nobody wants it.
    }
  }

  /** Calls the listener. Returns false if stopping cut the call short, so it is to be repeated. */
  private boolean hears(String what, Call call) {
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
    return heard && !(interrupted && phase == Phase.STOPPED);
  }

  private void saveIfDue(long cursor) {
    if (System.nanoTime() - savedNs >= SAVE_NS) {
      savedNs = System.nanoTime();
      try {
        save(cursor);
      } catch (IOException e) {
        LOG.debug("Cannot save the listener's cursor yet", e);
      }
    }
  }

  /** Flushed, since a file that a power cut had emptied would pass for a first start. */
  private void save(long cursor) throws IOException {
    if (cursor != savedCursor) {
      Durability.moveIntoPlace(
          Files.writeString(state.resolve("listener.new"), cursor + "\n"), cursorFile);
      savedCursor = cursor;
    }
  }
}
