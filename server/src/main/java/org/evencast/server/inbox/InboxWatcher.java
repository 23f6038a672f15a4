package org.evencast.server.inbox;

import static org.evencast.server.inbox.Uptime.MILLISECOND_NS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.threads.Threads;
import org.evencast.server.settings.InboxRules;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches every inbox with one thread and one inotify instance. */
public final class InboxWatcher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(InboxWatcher.class);

  /** The names kept in memory, shared among the inboxes that have a backlog: some 10 MB. */
  private static final int CANDIDATES = 25_000;

  static final int SMALLEST_SHARE = 512;

  /** The longest that scanning keeps events waiting. */
  private static final long SCAN_STEP_NS = MILLISECOND_NS / 2;

  /** A rest after a round of events, so that a flood is handled in batches. */
  private static final long GATHER_NS = MILLISECOND_NS / 4;

  final WatchSettings settings;
  final RecentTakes recentTakes = new RecentTakes();

  private final int candidates;
  private final @Nullable Inotify inotify;
  private final List<InboxTracker> trackers = new CopyOnWriteArrayList<>();
  private final Thread thread = Threads.daemon("inbox-watcher", this::run);
  private final Semaphore wakeUps = new Semaphore(0);
  private volatile boolean added;
  private volatile boolean closed;
  private long nextRootCheckNs;

  private InboxWatcher(WatchSettings settings, int candidates) {
    this.settings = settings;
    this.candidates = candidates;
    this.inotify = settings.events() ? Inotify.open() : null;
    if (settings.events() && inotify == null) {
      LOG.warn(
          "There is no inotify instance to be had, so inboxes are scanned every {} ms",
          settings.scanInterval().toMillis());
    }
  }

  public static InboxWatcher start(WatchSettings settings) {
    return start(settings, CANDIDATES);
  }

  static InboxWatcher start(WatchSettings settings, int candidates) {
    InboxWatcher watcher = new InboxWatcher(settings, candidates);
    watcher.thread.start();
    return watcher;
  }

  /**
   * Creates the directory if need be, and watches it until the result is closed. The listener may
   * be called before this returns.
   *
   * @throws IOException with a message for the operator, also if it overlaps another inbox
   */
  public synchronized WatchedInbox add(Path directory, InboxRules rules, InboxListener listener)
      throws IOException {
    WatchedInbox inbox;
    try {
      if (!Files.isDirectory(directory)) {
        Files.createDirectories(directory);
      }
      inbox = new WatchedInbox(directory, rules, listener, this);
    } catch (IOException e) {
      throw new IOException("Cannot use the inbox " + DiskErrors.describe(directory, e), e);
    }
    Path mine = inbox.root().path();
    for (InboxTracker other : trackers) {
      Path theirs = other.inbox.root().path();
      if (!other.inbox.isClosed() && (mine.startsWith(theirs) || theirs.startsWith(mine))) {
        throw new IOException(
            "The inboxes %s and %s overlap; give each channel a directory of its own"
                .formatted(other.inbox.directory(), directory));
      }
    }
    trackers.add(new InboxTracker(inbox, inotify, settings));
    added = true;
    wake();
    return inbox;
  }

  @Override
  public void close() {
    closed = true;
    trackers.forEach(tracker -> tracker.inbox.close());
    wake();
    try {
      // A dead NFS server can hold the thread for good, and must not keep the daemon from stopping.
      thread.join(5000);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  void wake() {
    if (inotify != null) {
      inotify.wake();
    } else if (wakeUps.availablePermits() == 0) {
      wakeUps.release();
    }
  }

  private void run() {
    try {
      while (!closed) {
        long nowNs = Uptime.nowNs();
        boolean hadEvents = inotify != null && inotify.dispatch(nowNs, this::onEventsLost);
        long wakeNs = advance(nowNs);
        if (hadEvents && wakeNs > nowNs) {
          LockSupport.parkNanos(GATHER_NS);
        }
        await(wakeNs - Uptime.nowNs());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      trackers.forEach(InboxTracker::detach);
      if (inotify != null) {
        inotify.close();
      }
    }
  }

  private void onEventsLost() {
    trackers.forEach(InboxTracker::onEventsLost);
  }

  /** Gives each inbox a turn, and returns when the next is needed. */
  private long advance(long nowNs) {
    boolean checkRoots = added || nowNs >= nextRootCheckNs;
    if (checkRoots) {
      added = false;
      nextRootCheckNs = nowNs + Math.min(settings.scanInterval().toNanos(), Uptime.SECOND_NS);
    }
    trackers.removeIf(InboxTracker::detachIfClosed);
    int crowded = 0;
    for (InboxTracker tracker : trackers) {
      crowded += tracker.isCrowded(SMALLEST_SHARE / 2) ? 1 : 0;
    }
    int share = Math.max(SMALLEST_SHARE, candidates / Math.max(1, crowded));
    long stepNs = SCAN_STEP_NS / Math.max(1, crowded);
    long wakeNs = nextRootCheckNs;
    for (InboxTracker tracker : trackers) {
      try {
        if (checkRoots) {
          tracker.checkRoot();
        }
        tracker.inbox.candidates.setLimit(share);
        wakeNs = Math.min(wakeNs, tracker.advance(nowNs, stepNs));
      } catch (RuntimeException e) {
        LOG.error("Watching the inbox {} starts afresh", tracker.inbox.directory(), e);
        tracker.detach();
      }
    }
    return wakeNs;
  }

  private void await(long timeoutNs) throws InterruptedException {
    if (timeoutNs <= 0) {
      return;
    }
    if (inotify != null) {
      inotify.await((int) ((timeoutNs + MILLISECOND_NS - 1) / MILLISECOND_NS));
    } else {
      boolean unused = wakeUps.tryAcquire(timeoutNs, TimeUnit.NANOSECONDS);
    }
  }
}
