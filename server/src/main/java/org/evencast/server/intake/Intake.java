package org.evencast.server.intake;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.host.HostClock;
import org.evencast.common.metrics.Health;
import org.evencast.common.threads.Supervisor;
import org.evencast.server.inbox.InboxWatcher;
import org.evencast.server.inbox.WatchedInbox;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.store.ContentDirectory;
import org.evencast.server.store.LocalStore;
import org.evencast.wire.BundleIndex;

/**
 * Moves one channel's files from its inbox into its queue.
 *
 * <pre>
 * inbox -> InboxDrainer -> FileTaker -> PackScheduler -> Packer -> the queue
 *          chooses         renames      finds a thread   bundles, compresses, hashes, flushes
 * </pre>
 *
 * It works in turns, on a pool that all channels share. Any thread may call.
 */
public final class Intake {
  /** The channel of a lone server. */
  public interface Sink extends IntakeChannel {
    void enqueue(List<SealedObject> objects);
  }

  private final LocalStore store;

  private final Health health;
  private final IntakeTurns turns;
  private final WatchedInbox inbox;
  private final Originals originals;
  private final Packer packer;
  private final PackScheduler packing;
  private final InboxDrainer drainer;

  /** By id, the directories of taken files that are due for another try. */
  private final ConcurrentSkipListMap<Long, Path> retries = new ConcurrentSkipListMap<>();

  private final InboxNews news;
  private final FileTaker taker;

  /**
   * Whether all that the earlier run left has had one try. Only then are its names known, and the
   * inbox may hold second copies of them.
   */
  private volatile boolean recovered;

  private Intake(
      HostClock clock,
      LocalStore store,
      Sink sink,
      InboxWatcher watcher,
      IntakePools pools,
      Health health)
      throws IOException {
    this.store = store;

    this.health = health;
    turns = new IntakeTurns(clock, pools, this::turn);
    ChannelConfig config = sink.config();
    news = new InboxNews(turns, sink);
    inbox = watcher.add(config.inbox(), config.inboxRules(), news);
    Compressor compressor =
        new Compressor(clock, store, () -> sink.config().coding().compress(), true);
    originals = new Originals(pools.janitor(), pools.small());
    DuplicateFilter filter =
        new DuplicateFilter(clock, store, () -> sink.config().duplicates(), sink.counters());
    packer =
        new Packer(store, inbox, compressor, filter, originals, sink::enqueue, turns::isStopped);
    packing = new PackScheduler(packer, pools, () -> sink.config().policy().keepsOrder());
    taker = new FileTaker(clock, inbox, store, filter, packing);
    drainer = new InboxDrainer(clock, store.unrecorded(), sink, inbox, config, turns, taker);
  }

  /** Picks up what an earlier run left unrecorded, and then watches the inbox. */
  public static Intake start(
      HostClock clock,
      LocalStore store,
      List<ContentDirectory.Entry> unrecorded,
      Sink sink,
      InboxWatcher watcher,
      IntakePools pools,
      Health health)
      throws IOException {
    Intake intake = new Intake(clock, store, sink, watcher, pools, health);
    try {
      intake.recover(unrecorded);
    } catch (IOException e) {
      Supervisor.follow(intake.stop());
      throw new IOException(
          "Cannot recover the queue in " + DiskErrors.describe(sink.config().inbox(), e), e);
    }
    intake.turns.start();
    return intake;
  }

  private void recover(List<ContentDirectory.Entry> unrecorded) throws IOException {
    unrecorded.forEach(entry -> retries.put(entry.id(), store.contents().files(entry.id())));
    for (Map.Entry<Long, Path> hidden : TakenFiles.hiddenIn(inbox.directory()).entrySet()) {
      // A copy that is not recorded may not be flushed, so the packer sees to its originals.
      if (!retries.containsKey(hidden.getKey()) && store.holds(hidden.getKey())) {
        Originals.removeFromInbox(hidden.getValue());
      } else {
        store.unrecorded().resume(hidden.getKey(), 0);
        retries.put(hidden.getKey(), hidden.getValue());
      }
    }
    if (!retries.isEmpty()) {
      // A file that is set apart from its bundle gets one of the ids just above the bundle's, so
      // new objects must not use those.
      store.ids().raiseAbove(retries.lastKey() + BundleIndex.MAX_FILES);
    }
  }

  /** Whether an inbox holds files that an intake has taken and not yet stored. */
  public static boolean hasTakenFilesIn(Path inbox) throws IOException {
    return Files.isDirectory(inbox) && !TakenFiles.hiddenIn(inbox).isEmpty();
  }

  /** Whether files are left in the inbox because the queue is at its limit. */
  public boolean isFull() {
    return drainer.isFull();
  }

  /** The queue has changed, and may have room again. */
  public void queueChanged() {
    if (drainer.isFull() && drainer.hasMore()) {
      turns.wake();
    }
  }

  /** Tries again what has failed. Call it about once a second. */
  public void tick() {
    if (recovered) {
      packer.drainFailed(retries);
    }
    turns.wake();
  }

  /**
   * Stops taking files. What is taken and not yet queued is found by the next start.
   *
   * @return completes once the work that is under way has ended
   */
  public CompletableFuture<?> stop() {
    CompletableFuture<?> ended =
        CompletableFuture.allOf(turns.stop(), packing.close())
            .thenCompose(unused -> originals.close());
    inbox.close();
    return ended.thenRun(() -> health.forget(subject()));
  }

  private void turn() {
    retry();
    recovered = recovered || retries.isEmpty();
    if (recovered) {
      drainer.look();
    }
    packing.packGroup();
    reportHealth();
    if (drainer.hasMore() || !retries.isEmpty()) {
      turns.wake();
    } else {
      originals.resume();
    }
  }

  private void retry() {
    for (int i = 0; i < PackScheduler.GROUP_OBJECTS && !retries.isEmpty(); i++) {
      Map.Entry<Long, Path> next = retries.pollFirstEntry();
      try {
        TakenFiles take = TakenFiles.find(next.getKey(), next.getValue());
        store.unrecorded().resume(take.id(), take.bytes());
        packer.identify(take);
        packing.add(take);
      } catch (IOException e) {
        packer.fail(next.getKey(), next.getValue(), e);
      }
    }
  }

  private void reportHealth() {
    String trouble =
        Stream.of(news.trouble(), taker.trouble(), packer.trouble())
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    if (trouble != null && !turns.isStopped()) {
      health.report(subject(), trouble);
    } else {
      health.clear(subject());
    }
  }

  private String subject() {
    return "intake of channel " + store.channel();
  }
}
