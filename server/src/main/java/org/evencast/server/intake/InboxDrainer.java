package org.evencast.server.intake;

import java.io.IOException;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.evencast.common.host.HostClock;
import org.evencast.server.inbox.InboxFile;
import org.evencast.server.inbox.WatchedInbox;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.Coding;
import org.evencast.server.store.UnrecordedObjects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes from an inbox as many files as the queue has room for, and chooses which of them travel
 * together. Confined to the intake's turns, unless a method says otherwise.
 *
 * <p>Small files that are found together become one bundle. A look at the inbox that found any is
 * followed by a pause, so the first file goes at once and bundles grow with the load.
 */
final class InboxDrainer {
  private static final Logger LOG = LoggerFactory.getLogger(Intake.class);

  /** Makes for at most a hundred bundles a second that are not full. */
  private static final long GATHER_NS = TimeUnit.MILLISECONDS.toNanos(10);

  private static final long FULL_LOG_NS = TimeUnit.MINUTES.toNanos(10);

  private static final int POLL_FILES = 1024;
  private static final int MOST_UNRECORDED = 4096;

  /** What the latest look has left in the inbox. */
  private enum Backlog {
    NONE,
    /** There may be more files, which the next look can take. */
    MORE,
    /** Files wait for room in the queue. */
    QUEUE_FULL
  }

  /** Takes the files that have been chosen. */
  interface Taker {
    /** These become one object. */
    void take(List<InboxFile> files);

    /** What it has taken should not wait for more company. */
    default void hurry() {}
  }

  private final HostClock clock;
  private final UnrecordedObjects unrecorded;
  private final IntakeChannel sink;
  private final WatchedInbox inbox;
  private final IntakeTurns turns;
  private final Taker taker;
  private final Deque<InboxFile> offered = new ArrayDeque<>();
  private volatile Backlog backlog = Backlog.NONE;
  private ChannelConfig applied;

  private long fullLoggedNs;

  /** {@code applied} is what the inbox was set up with. */
  InboxDrainer(
      HostClock clock,
      UnrecordedObjects unrecorded,
      IntakeChannel sink,
      WatchedInbox inbox,
      ChannelConfig applied,
      IntakeTurns turns,
      Taker taker) {
    this.clock = clock;
    this.unrecorded = unrecorded;
    this.sink = sink;
    this.inbox = inbox;
    this.applied = applied;
    this.turns = turns;
    this.taker = taker;
    fullLoggedNs = clock.nanos() - FULL_LOG_NS;
  }

  /** Any thread may ask. */
  boolean isFull() {
    return backlog == Backlog.QUEUE_FULL;
  }

  /** Whether another look is worth taking at once. Any thread may ask. */
  boolean hasMore() {
    return isFull() ? room() > 0 : backlog == Backlog.MORE;
  }

  /** Takes one look at the inbox, or goes on with the files for which the last had no room. */
  void look() {
    followReload();
    long startNs = clock.nanos();
    boolean leftOver = !offered.isEmpty();
    if (!leftOver) {
      offered.addAll(inbox.poll(POLL_FILES));
    }
    boolean more = leftOver || offered.size() == POLL_FILES;
    Coding coding = sink.config().coding();
    BundleLimit limit = BundleLimit.of(sink.linkRate(), sink.config());
    boolean first = true;
    long restUntilNs = startNs + (more ? 0 : GATHER_NS);
    List<InboxFile> smalls = new ArrayList<>();
    List<InboxFile> singles = new ArrayList<>();
    for (long room = room(); room > 0 && !offered.isEmpty() && !turns.isStopped(); ) {
      InboxFile file = offered.remove();
      String refusal = coding.refusal(file.name(), file.size());
      if (refusal != null) {
        inbox.refuse(file, refusal);
      } else if (leftOver && hasChanged(file)) {
        inbox.retryLater(file);
      } else if (coding.stock() || file.size() > Bundler.LARGEST_FILE) {
        singles.add(file);
        room -= file.size() + SealedObject.DISK_OVERHEAD;
      } else {
        // Queue times follow the inbox's order, which is what keeps an epilogue behind its
        // segments.
        if (!singles.isEmpty()) {
          take(smalls, singles, limit, restUntilNs, first);
          first = false;
        }
        smalls.add(file);
        room -= file.size() + limit.shareOfOverhead(file.size());
      }
    }
    take(smalls, singles, limit, restUntilNs, first);
    if (!offered.isEmpty() && !turns.isStopped()) {
      backlog = Backlog.QUEUE_FULL;
      logFull();
    } else {
      backlog = more ? Backlog.MORE : Backlog.NONE;
    }
  }

  /**
   * Takes the small files and then the others, and empties both lists. Only the first of a look are
   * hurried, so that the rest share their flushes.
   */
  private void take(
      List<InboxFile> smalls,
      List<InboxFile> singles,
      BundleLimit limit,
      long restUntilNs,
      boolean hurry) {
    for (List<InboxFile> bundle :
        limit.split(List.copyOf(smalls), file -> BundleLimit.weight(file.name(), file.size()))) {
      turns.restUntil(restUntilNs);
      taker.take(bundle);
      if (hurry) {
        taker.hurry();
      }
    }
    singles.forEach(file -> taker.take(List.of(file)));
    smalls.clear();
    singles.clear();
  }

  private void followReload() {
    ChannelConfig config = sink.config();
    if (!config.inboxRules().equals(applied.inboxRules())
        || !config.coding().equals(applied.coding())) {
      offered.forEach(inbox::retryLater);
      offered.clear();
      inbox.configure(config.inboxRules());
    }
    applied = config;
  }

  private long room() {

    return unrecorded.count() >= MOST_UNRECORDED
        ? 0
        : sink.config().policy().queueSize().bytes() - unrecorded.bytes() - sink.queuedBytes();
  }

  private static boolean hasChanged(InboxFile file) {
    try {
      BasicFileAttributes now = Sealer.regularFile(file.path());
      return now.size() != file.size()
          || !now.lastModifiedTime().toInstant().equals(file.modified());
    } catch (IOException e) {
      return true;
    }
  }

  private void logFull() {
    if (unrecorded.count() < MOST_UNRECORDED && clock.nanos() - fullLoggedNs >= FULL_LOG_NS) {
      fullLoggedNs = clock.nanos();
      LOG.warn(
          "The queue of channel {} is at its queue-size, so files wait in the inbox",
          applied.name());
    }
  }
}
