package org.evencast.server.inbox;

import java.io.IOException;
import java.nio.file.AccessMode;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.Linux;
import org.evencast.server.inbox.Candidates.Evidence;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one inbox's candidates up to date, from events and scans. Confined to the watcher. */
final class InboxTracker {
  private static final Logger LOG = LoggerFactory.getLogger(Inbox.class);

  /** Where events tell everything, a scan is only a safety net. */
  private static final long SAFETY_SCAN_NS = 60 * Uptime.SECOND_NS;

  /** Periodic scans rest this many times as long as they work. */
  private static final int SCAN_REST_FACTOR = 10;

  /** With more new directories than this, one scan of everything replaces the list. */
  private static final int MOST_NEW_DIRECTORIES = 4096;

  final Inbox inbox;
  private final @Nullable Inotify inotify;
  private final long scanIntervalNs;
  private final Set<Path> newDirectories = new LinkedHashSet<>();

  /** Identifies the directory being watched; null while there is none. */
  private @Nullable Object rootKey;

  private @Nullable String trouble;
  private @Nullable Scan scan;
  private boolean scanIsFull;
  private long scanWorkNs;
  private boolean fullScanNeeded;
  private long nextFullScanNs;
  private boolean outOfWatches;

  InboxTracker(Inbox inbox, @Nullable Inotify inotify, long scanIntervalNs) {
    this.inbox = inbox;
    this.inotify = inotify;
    this.scanIntervalNs = scanIntervalNs;
  }

  void onEvent(Path path, int mask, long nowNs) {
    if ((mask & Inotify.IS_DIRECTORY) != 0) {
      onDirectoryEvent(path, mask);
    } else if ((mask & (Inotify.DELETE | Inotify.MOVED_FROM)) != 0) {
      inbox.candidates.forget(path);
      inbox.refusals.forget(path);
    } else if ((mask & (Inotify.CLOSE_WRITE | Inotify.MOVED_TO)) != 0) {
      inbox.candidates.notice(path, Evidence.FINISHED, nowNs);
    } else if ((mask & Inotify.MODIFY) != 0) {
      inbox.candidates.notice(path, Evidence.WRITTEN, nowNs);
    } else if ((mask & Inotify.CREATE) != 0) {
      inbox.candidates.notice(path, Evidence.CREATED, nowNs);
    } else if (inbox.refusals.contains(path) && !inbox.candidates.contains(path)) {
      inbox.candidates.notice(path, Evidence.NONE, nowNs);
    }
  }

  private void onDirectoryEvent(Path directory, int mask) {
    if ((mask & Inotify.MOVED_FROM) != 0 && inotify != null) {
      inotify.unwatchTree(this, directory);
    } else if ((mask & (Inotify.CREATE | Inotify.MOVED_TO)) != 0
        || inbox.refusals.contains(directory)) {
      if (newDirectories.size() < MOST_NEW_DIRECTORIES) {
        newDirectories.add(directory);
      } else {
        fullScanNeeded = true;
      }
    }
  }

  void onDirectoryGone(Path directory) {
    if (directory.equals(inbox.root().path())) {
      detach();
    }
  }

  /** Watches are kept, because a scan renews those that still matter. */
  void onEventsLost() {
    inbox.candidates.distrustEvents();
    fullScanNeeded = true;
  }

  /** Notices an inbox that was removed, replaced or mounted over, which events may not tell. */
  void checkRoot() {
    Path directory = inbox.directory();
    try {
      BasicFileAttributes stat = Files.readAttributes(directory, BasicFileAttributes.class);
      if (!stat.isDirectory()) {
        throw new NotDirectoryException(directory.toString());
      }
      Object key = Objects.requireNonNullElse(stat.fileKey(), stat.creationTime());
      boolean moved = !directory.equals(inbox.root().path()) && !Files.exists(inbox.root().path());
      if (!key.equals(rootKey) || moved) {
        detach();
        directory.getFileSystem().provider().checkAccess(directory, AccessMode.READ);
        inbox.relocate();
        rootKey = key;
        fullScanNeeded = true;
      }
      report(
          inbox.refusals.isFull()
              ? "inbox %s: it holds over %d files that cannot be sent; remove them"
                  .formatted(directory, Refusals.LIMIT)
              : null);
    } catch (IOException e) {
      detach();
      report("inbox " + DiskErrors.describe(directory, e));
    }
  }

  boolean detachIfClosed() {
    boolean closed = inbox.isClosed();
    if (closed) {
      detach();
    }
    return closed;
  }

  void detach() {
    if (rootKey == null) {
      return;
    }
    rootKey = null;
    if (scan != null) {
      scan.abandon();
      scan = null;
    }
    if (inotify != null) {
      inotify.unwatchTree(this, inbox.root().path());
    }
    newDirectories.clear();
    inbox.candidates.clear();
  }

  /** Does what is due, scanning for one step at most. Returns when it next has work. */
  long advance(long nowNs, long scanStepNs) {
    if (rootKey == null) {
      return Long.MAX_VALUE;
    }
    boolean scanned = advanceScan(nowNs, scanStepNs);
    long nextNs = inbox.candidates.releaseDue(nowNs);
    if (inbox.candidates.takeNews()) {
      inbox.listener.filesWaiting();
    }
    return scanned ? nowNs : nextNs;
  }

  private boolean advanceScan(long nowNs, long stepNs) {
    if (scan == null) {
      scan = nextScan(nowNs);
      if (scan == null) {
        return false;
      }
    }
    long startNs = Uptime.nowNs();
    boolean done = scan.advance(startNs + stepNs);
    long endNs = Uptime.nowNs();
    scanWorkNs += endNs - startNs;
    if (done) {
      inbox.candidates.admit(scan.oldestFirst(), endNs);
      inbox.candidates.endScan(scanIsFull, scan.leftSomeOut());
      scan = null;
      if (scanIsFull) {
        inbox.refusals.endFullScan();
        boolean eventsSuffice = inotify != null && inbox.root().local() && !outOfWatches;
        long restNs = Math.max(scanIntervalNs, scanWorkNs * SCAN_REST_FACTOR);
        nextFullScanNs = nowNs + Math.max(restNs, eventsSuffice ? SAFETY_SCAN_NS : 0);
      }
    }
    return true;
  }

  private @Nullable Scan nextScan(long nowNs) {
    // Refusals past their limit are forgotten and found again, which must not become a busy loop.
    scanIsFull =
        fullScanNeeded
            || (nowNs >= nextFullScanNs && inbox.candidates.room() > 0)
            || (inbox.candidates.wantsScan() && !inbox.refusals.isFull());
    if (!scanIsFull && newDirectories.isEmpty()) {
      return null;
    }
    if (scanIsFull) {
      fullScanNeeded = false;
      inbox.candidates.beginFullScan();
      inbox.refusals.beginFullScan();
    }
    Scan next =
        new Scan(inbox, scanIsFull ? Set.of(inbox.root().path()) : newDirectories, this::watch);
    newDirectories.clear();
    scanWorkNs = 0;
    return next;
  }

  private void watch(Path directory) {
    if (inotify != null && inotify.watch(this, directory) == -Linux.ENOSPC && !outOfWatches) {
      outOfWatches = true;
      nextFullScanNs = 0;
      LOG.warn(
          "The inbox {} has more directories than can be watched, so files are noticed later;"
              + " remove old directories or raise fs.inotify.max_user_watches",
          inbox.directory());
    }
  }

  boolean isCrowded(int threshold) {
    return inbox.candidates.isCrowded(threshold) || (scan != null && scan.size() >= threshold);
  }

  private void report(@Nullable String now) {
    if (!Objects.equals(trouble, now)) {
      trouble = now;
      if (now == null) {
        LOG.info("The inbox {} is in order again", inbox.directory());
      } else {
        LOG.error("Trouble with the {}", now);
      }
      inbox.listener.trouble(now);
    }
  }
}
