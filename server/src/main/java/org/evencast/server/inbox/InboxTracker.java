package org.evencast.server.inbox;

import java.io.IOException;
import java.nio.file.AccessMode;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.evencast.common.files.DiskErrors;
import org.evencast.server.settings.InboxRules.Complete;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one inbox's candidates up to date, from events and scans. Confined to the watcher. */
final class InboxTracker implements Scan.Guide {
  private static final Logger LOG = LoggerFactory.getLogger(WatchedInbox.class);

  /** Periodic scans rest this many times as long as they work. */
  private static final int SCAN_REST_FACTOR = 10;

  /** With more new directories than this, one scan of everything replaces the list. */
  private static final int MOST_NEW_DIRECTORIES = 4096;

  final WatchedInbox inbox;
  private final @Nullable Inotify inotify;
  private final WatchSettings settings;
  private final EmptyDirectorySweeper sweeper;
  private final Set<Path> newDirectories = new LinkedHashSet<>();

  /** When directories were renamed into place, until the scans that follow have ended. */
  private final Map<Path, Instant> movedIn = new HashMap<>();

  /** Identifies the directory being watched; null while there is none. */
  private @Nullable Object rootKey;

  private @Nullable String trouble;
  private @Nullable Scan scan;
  private boolean scanIsFull;
  private long scanWorkNs;
  private boolean fullScanNeeded;
  private long nextFullScanNs;
  private boolean outOfWatches;
  private boolean toldOfWatches;

  InboxTracker(WatchedInbox inbox, @Nullable Inotify inotify, WatchSettings settings) {
    this.inbox = inbox;
    this.inotify = inotify;
    this.settings = settings;
    sweeper = new EmptyDirectorySweeper(inbox.uptime, settings);
  }

  void onActivity(long nowNs) {
    sweeper.noteActivity(nowNs);
  }

  void onRenamed(Path path, boolean isDirectory, FileEvents.Arrival arrival, long nowNs) {
    if (inbox.ignores(path)) {
      return;
    }
    inbox.refusals.forget(path);
    if (!isDirectory) {
      inbox.candidates.notice(path, earlier -> FileEvents.of(arrival, nowNs), nowNs);
      return;
    }
    if (movedIn.size() < MOST_NEW_DIRECTORIES) {
      movedIn.put(path, inbox.uptime.timeOfDay());
    }
    scanSoon(path);
  }

  void onEvent(Path path, int mask, long nowNs) {
    if ((mask & Inotify.IS_DIRECTORY) != 0) {
      onDirectoryEvent(path, mask);
    } else if ((mask & (Inotify.DELETE | Inotify.MOVED_FROM)) != 0) {
      inbox.candidates.forget(path);
      inbox.refusals.forget(path);
    } else if (!inbox.ignores(path)) {
      onFileEvent(path, mask, nowNs);
    }
  }

  private void onFileEvent(Path path, int mask, long nowNs) {
    Candidates candidates = inbox.candidates;
    if ((mask & (Inotify.MODIFY | Inotify.CLOSE_WRITE)) != 0) {
      boolean closed = (mask & Inotify.CLOSE_WRITE) != 0;
      FileEvents evidence =
          candidates.notice(path, seen -> closed ? seen.closed(nowNs) : seen.written(nowNs), nowNs);
      if (!evidence.wasRenamed() && inbox.rules().complete() == Complete.RENAME) {
        // A flood makes the candidates forget their events, so this write is also noted with the
        // refusals, where it lasts.
        inbox.refusals.foresee(path, CandidateExaminer.WRITTEN_IN_PLACE);
      }
    } else if ((mask & Inotify.CREATE) != 0) {
      candidates.notice(path, earlier -> FileEvents.of(FileEvents.Arrival.CREATED, nowNs), nowNs);
    } else if (!candidates.contains(path)) {
      // A new owner or mode may end a refusal, or be the mark of a complete file.
      candidates.notice(path, unknown -> unknown, nowNs);
    }
  }

  private void onDirectoryEvent(Path directory, int mask) {
    if ((mask & Inotify.MOVED_FROM) != 0 && inotify != null) {
      inotify.unwatchTree(this, directory);
    } else if ((mask & Inotify.CREATE) != 0 || inbox.refusals.contains(directory)) {
      scanSoon(directory);
    }
  }

  /**
   * A directory's new owner or mode may let files be taken that were refused, so it is scanned
   * again.
   */
  void onDirectoryChanged(Path directory) {
    if (!inbox.refusals.isEmpty()) {
      scanSoon(directory);
    }
  }

  private void scanSoon(Path directory) {
    if (newDirectories.size() < MOST_NEW_DIRECTORIES) {
      newDirectories.add(directory);
    } else {
      fullScanNeeded = true;
    }
  }

  void onDirectoryGone(Path directory) {
    if (directory.equals(inbox.root().path())) {
      detach();
    }
  }

  /** Watches are kept, because a scan renews those that still matter. */
  void onEventsLost() {
    sweeper.noteActivity(inbox.uptime.nowNs());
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
        warnIfShared();
      }
      String hindrance = inbox.hindrance();
      report(
          inbox.refusals.isFull()
              ? "inbox %s: it holds over %d files that cannot be sent; remove them"
                  .formatted(directory, Refusals.LIMIT)
              : hindrance == null ? null : "inbox " + hindrance);
    } catch (IOException e) {
      detach();
      report("inbox " + DiskErrors.describe(directory, e));
    }
  }

  private void warnIfShared() {
    SharedDisks.warning(inbox.directory(), inbox.rules())
        .ifPresent(warning -> LOG.warn("Beware: {}", warning));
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
    if (inbox.takeReconfigured()) {
      fullScanNeeded = true;
      warnIfShared();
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
    long startNs = inbox.uptime.nowNs();
    boolean done = scan.advance(startNs + stepNs);
    long endNs = inbox.uptime.nowNs();
    scanWorkNs += endNs - startNs;
    if (done) {
      inbox.candidates.admit(scan.oldestFirst(), endNs);
      inbox.candidates.endScan(scanIsFull, scan.leftSomeOut());
      scheduleAfter(scan, nowNs);
      scan = null;
    }
    return true;
  }

  private void scheduleAfter(Scan ended, long nowNs) {
    long restNs = Math.max(settings.scanInterval().toNanos(), scanWorkNs * SCAN_REST_FACTOR);
    if (scanIsFull && !ended.wasHindered()) {
      inbox.refusals.endFullScan();
      boolean safetyOnly = isWatched() && inbox.rules().complete() != Complete.QUIET;
      nextFullScanNs =
          nowNs + Math.max(restNs, safetyOnly ? settings.slow().safetyScan().toNanos() : 0);
    } else if (ended.wasHindered() || outOfWatches) {
      nextFullScanNs = scanIsFull ? nowNs + restNs : Math.min(nextFullScanNs, nowNs + restNs);
    }
    movedIn.keySet().retainAll(newDirectories);
  }

  /** Whether events tell of everything that happens in the inbox. */
  private boolean isWatched() {
    return inotify != null && inbox.root().local() && !outOfWatches;
  }

  private @Nullable Scan nextScan(long nowNs) {
    // Refusals past their limit are forgotten and found again, which must not become a busy loop.
    scanIsFull =
        fullScanNeeded
            || ((nowNs >= nextFullScanNs || sweeper.wantsScan(nowNs))
                && inbox.candidates.room() > 0)
            || (inbox.candidates.wantsScan() && !inbox.refusals.isFull());
    if (!scanIsFull && newDirectories.isEmpty()) {
      return null;
    }
    if (scanIsFull) {
      fullScanNeeded = false;
      inbox.candidates.beginFullScan();
      inbox.refusals.beginFullScan();
      sweeper.beginFullScan(nowNs);
      outOfWatches = false;
    }
    Scan next = new Scan(inbox, scanIsFull ? Set.of(inbox.root().path()) : newDirectories, this);
    newDirectories.clear();
    scanWorkNs = 0;
    return next;
  }

  @Override
  public @Nullable Instant movedInAt(Path directory) {
    return movedIn.get(directory);
  }

  @Override
  public boolean sweep(EmptyDirectorySweeper.Empty directory) throws IOException {
    return scanIsFull && sweeper.sweep(directory, isWatched());
  }

  @Override
  public void watch(Path directory) {
    outOfWatches |= inotify != null && !inotify.watch(this, directory);
    if (outOfWatches && !toldOfWatches) {
      toldOfWatches = true;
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
