package org.evencast.server.inbox;

import static org.evencast.server.inbox.Uptime.MILLISECOND_NS;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.Durability;
import org.evencast.common.host.Host;
import org.evencast.common.host.Worker;
import org.evencast.server.settings.InboxRules;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches every inbox on one worker: by scans, and by the kernel's events where there are any. */
public final class InboxWatcher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(InboxWatcher.class);

  /** The names kept in memory, shared among the inboxes that have a backlog: some 10 MB. */
  private static final int CANDIDATES = 25_000;

  static final int SMALLEST_SHARE = 512;

  /** The longest that scanning keeps events waiting. */
  private static final long SCAN_STEP_NS = MILLISECOND_NS / 2;

  final WatchSettings settings;
  final Uptime uptime;
  final RecentTakes recentTakes = new RecentTakes();

  private final int candidates;
  private final Worker worker;
  private final List<InboxTracker> trackers = new CopyOnWriteArrayList<>();
  private final AtomicBoolean turnQueued = new AtomicBoolean();

  /** Opened for the first inbox that it can watch. */
  private volatile @Nullable Inotify inotify;

  private volatile boolean added;
  private volatile boolean closed;

  // Confined to the worker.
  private Worker.Timer nextTurn = () -> {};
  private long nextRootCheckNs;

  public InboxWatcher(Host host, WatchSettings settings) {
    this(host, settings, CANDIDATES);
  }

  InboxWatcher(Host host, WatchSettings settings, int candidates) {
    this.settings = settings;
    this.candidates = candidates;
    uptime = new Uptime(host.clock());
    worker = host.newWorker("inbox-watcher", 1);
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
      // A run that was killed may have removed files here, which a power cut must not bring back.
      Durability.createDirectories(directory);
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
    trackers.add(new InboxTracker(inbox, eventsFor(mine), settings));
    added = true;
    wake();
    return inbox;
  }

  private @Nullable Inotify eventsFor(Path directory) {
    if (!settings.events() || !Inotify.canWatch(directory)) {
      return null;
    }
    if (inotify == null) {
      inotify = Inotify.open();
    }
    if (inotify == null && trackers.isEmpty()) {
      LOG.warn(
          "There is no inotify instance to be had, so inboxes are scanned every {} ms",
          settings.scanInterval().toMillis());
    }
    return inotify;
  }

  /** Waits for nothing: see {@link #ended}. */
  @Override
  public void close() {
    closed = true;
    trackers.forEach(tracker -> tracker.inbox.close());
    wake();
    worker.execute(this::release);
    worker.close();
  }

  /**
   * Completes once it is closed and has let go of the inboxes. A dead NFS server can prevent that.
   */
  public CompletableFuture<?> ended() {
    return worker.ended();
  }

  void wake() {
    Inotify events = inotify;
    if (events != null) {
      events.wake();
    }
    queueTurn();
  }

  private void queueTurn() {
    if (turnQueued.compareAndSet(false, true)) {
      worker.execute(this::turn);
    }
  }

  /** Does what is due, and then waits: in the kernel if there are events, or else for a timer. */
  private void turn() {
    turnQueued.set(false);
    nextTurn.cancel();
    if (closed) {
      return;
    }
    Inotify events = inotify;
    long nowNs = uptime.nowNs();
    boolean hadEvents = events != null && events.dispatch(nowNs, this::onEventsLost);
    long restNs = Math.max(0, advance(nowNs) - uptime.nowNs());
    if (events == null) {
      nextTurn = worker.after(Duration.ofNanos(restNs), this::turn);
    } else {
      events.await(restNs, hadEvents);
      queueTurn();
    }
  }

  private void release() {
    trackers.forEach(InboxTracker::detach);
    Inotify events = inotify;
    if (events != null) {
      events.close();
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
      uptime.noticeSteps();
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
}
