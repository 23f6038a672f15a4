package org.evencast.server.intake;

import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.host.HostClock;
import org.evencast.common.host.Worker;
import org.evencast.common.metrics.Health;
import org.evencast.common.threads.Supervisor;
import org.evencast.common.units.Rate;
import org.evencast.server.core.Lane;
import org.evencast.server.inbox.InboxFile;
import org.evencast.server.inbox.InboxListener;
import org.evencast.server.inbox.InboxWatcher;
import org.evencast.server.inbox.WatchedInbox;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.Coding;
import org.evencast.server.store.ChannelStore;
import org.evencast.server.store.ContentDirectory;
import org.evencast.server.store.UnrecordedObjects;
import org.evencast.wire.BundleIndex;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves one channel's files from its inbox into its queue.
 *
 * <pre>
 * inbox --rename--> take --hash, or bundle--> store --flush--> sink (the database)
 * </pre>
 *
 * Small files that are found together become one bundle. A look at the inbox that found any is
 * followed by a pause, so the first file goes at once and bundles grow with the load.
 */
public final class Intake {
  private static final Logger LOG = LoggerFactory.getLogger(Intake.class);

  /** Makes for at most a hundred bundles a second that are not full. */
  private static final long GATHER_NS = TimeUnit.MILLISECONDS.toNanos(10);

  private static final long FULL_LOG_NS = TimeUnit.MINUTES.toNanos(10);

  /** A file that could not be taken is offered again sooner than this, unless it has gone. */
  private static final long STALE_TROUBLE_NS = TimeUnit.SECONDS.toNanos(10);

  private static final int POLL_FILES = 1024;

  /** A bundle of this many files is worth a second core. */
  private static final int FLOOD_FILES = 100;

  private static final int MOST_UNRECORDED = 4096;

  /** Small objects are flushed together, up to so many and so large. */
  private static final int GROUP_OBJECTS = 64;

  private static final long GROUP_BYTES = 4 << 20;

  /** The channel, as its intake sees it. Any thread may call. */
  public interface Sink {
    ChannelConfig config();

    default Rate linkRate() {
      return new Rate(Long.MAX_VALUE);
    }

    /** What the recorded queue counts against its limit. */
    long queuedBytes();

    void enqueue(List<SealedObject> objects);

    /** A file stays in the inbox. */
    void refused();
  }

  private final HostClock clock;
  private final ChannelStore store;
  private final Sink sink;
  private final Health health;
  private final Worker timer;
  private final SerialExecutor small;
  private final SerialExecutor medium;
  private final SerialExecutor large;
  private final WatchedInbox inbox;
  private final FileTaker taker;
  private final Packer packer;

  /** Whether a turn is scheduled. It starts true, to hold off the inbox until all is set up. */
  private final AtomicBoolean awake = new AtomicBoolean(true);

  /** Whether a bundle is being packed beside the strand that takes files. One is, at most. */
  private final AtomicBoolean helping = new AtomicBoolean();

  private volatile boolean closed;
  private volatile boolean full;
  private volatile boolean retryWanted;
  private volatile @Nullable String inboxTrouble;
  private volatile long restUntilNs;

  // Confined to the strand for small files.
  private final TreeMap<Long, Path> retries = new TreeMap<>();
  private final Deque<InboxFile> offered = new ArrayDeque<>();
  private final List<TakenFiles> group = new ArrayList<>();
  private ChannelConfig applied;
  private @Nullable String storeTrouble;
  private long takenNs;
  private long fullLoggedNs;

  private Intake(
      HostClock clock,
      ChannelStore store,
      Sink sink,
      InboxWatcher watcher,
      IntakePools pools,
      Health health)
      throws IOException {
    this.clock = clock;
    restUntilNs = clock.nanos();
    fullLoggedNs = clock.nanos() - FULL_LOG_NS;
    this.store = store;
    this.sink = sink;
    this.health = health;
    timer = pools.timer();
    small = new SerialExecutor(pools.small());
    medium = new SerialExecutor(pools.medium());
    large = new SerialExecutor(pools.large());
    applied = sink.config();
    inbox = watcher.add(applied.inbox(), applied.inboxRules(), new Listener());
    taker = new FileTaker(inbox, store);
    packer = new Packer(store, inbox, sink::enqueue, () -> closed);
  }

  /** Picks up what an earlier run left unrecorded, and then watches the inbox. */
  public static Intake start(
      HostClock clock,
      ChannelStore store,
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
    intake.small.execute(intake::turn);
    return intake;
  }

  private void recover(List<ContentDirectory.Entry> unrecorded) throws IOException {
    unrecorded.forEach(entry -> retries.put(entry.id(), store.contents().files(entry.id())));
    for (Map.Entry<Long, Path> hidden : TakenFiles.hiddenIn(inbox.directory()).entrySet()) {
      if (store.holds(hidden.getKey())) {
        ContentDirectory.deleteTree(hidden.getValue());
      } else {
        store.unrecorded().resume(hidden.getKey(), 0);
        retries.put(hidden.getKey(), hidden.getValue());
      }
    }
    if (!retries.isEmpty()) {
      // The ids that follow a take's own are kept for the files that may be set apart from it.
      store.ids().raiseAbove(retries.lastKey() + BundleIndex.MAX_FILES);
    }
  }

  /** Whether files are left in the inbox because the queue is at its limit. */
  public boolean isFull() {
    return full;
  }

  /** The queue has changed, and may have room again. */
  public void queueChanged() {
    if (full && room() > 0) {
      wake();
    }
  }

  /** Tries again what has failed. Call it about once a second. */
  public void tick() {
    retryWanted = true;
    wake();
  }

  private void wake() {
    if (!closed && awake.compareAndSet(false, true)) {
      long restNs = restUntilNs - clock.nanos();
      if (restNs > 0) {
        timer.after(Duration.ofNanos(restNs), () -> small.execute(this::turn));
      } else {
        small.execute(this::turn);
      }
    }
  }

  private void turn() {
    awake.set(false);
    followReload();
    if (retryWanted) {
      retryWanted = false;
      packer.drainFailed(retries);
    }
    retry();
    boolean more = takeOffered() || !retries.isEmpty();
    packGroup();
    if (clock.nanos() - takenNs > STALE_TROUBLE_NS) {
      storeTrouble = null;
    }
    String trouble =
        Stream.of(inboxTrouble, storeTrouble, packer.trouble())
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    if (trouble != null && !closed) {
      health.report(subject(), trouble);
    } else {
      health.clear(subject());
    }
    if (more) {
      wake();
    }
  }

  private void followReload() {
    ChannelConfig config = sink.config();
    boolean changed =
        !config.inboxRules().equals(applied.inboxRules())
            || !config.coding().equals(applied.coding());
    applied = config;
    if (changed) {
      offered.forEach(inbox::retryLater);
      offered.clear();
      inbox.configure(config.inboxRules());
    }
  }

  private void retry() {
    for (int i = 0; i < GROUP_OBJECTS && !retries.isEmpty(); i++) {
      Map.Entry<Long, Path> next = retries.pollFirstEntry();
      try {
        TakenFiles take = TakenFiles.find(next.getKey(), next.getValue());
        store.unrecorded().resume(take.id(), take.bytes());
        route(take);
      } catch (IOException e) {
        packer.fail(next.getKey(), next.getValue(), e);
      }
    }
  }

  /** Takes what the queue has room for, and returns whether the inbox may hold more. */
  private boolean takeOffered() {
    long startNs = clock.nanos();
    boolean stale = !offered.isEmpty();
    if (!stale) {
      offered.addAll(inbox.poll(POLL_FILES));
    }
    boolean more = stale || offered.size() == POLL_FILES;
    Coding coding = sink.config().coding();
    BundleLimit limit = BundleLimit.of(sink.linkRate(), sink.config());
    List<InboxFile> smalls = new ArrayList<>();
    List<InboxFile> singles = new ArrayList<>();
    for (long room = room(); room > 0 && !offered.isEmpty() && !closed; ) {
      InboxFile file = offered.remove();
      String refusal = coding.refusal(file.name(), file.size());
      if (refusal != null) {
        inbox.refuse(file, refusal);
      } else if (stale && hasChanged(file)) {
        inbox.retryLater(file);
      } else if (coding.stock() || file.size() > Bundler.LARGEST_FILE) {
        singles.add(file);
        room -= file.size() + SealedObject.DISK_OVERHEAD;
      } else {
        smalls.add(file);
        room -= file.size() + limit.shareOfOverhead(file.size());
      }
    }
    for (List<InboxFile> bundle :
        limit.split(smalls, file -> BundleLimit.weight(file.name(), file.size()))) {
      restUntilNs = startNs + (more ? 0 : GATHER_NS);
      take(bundle);
      packGroup();
    }
    singles.forEach(file -> take(List.of(file)));
    noteFull(!offered.isEmpty() && !closed);
    return full ? room() > 0 : more;
  }

  private long room() {
    UnrecordedObjects unrecorded = store.unrecorded();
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

  private void noteFull(boolean now) {
    full = now;
    if (now
        && store.unrecorded().count() < MOST_UNRECORDED
        && clock.nanos() - fullLoggedNs >= FULL_LOG_NS) {
      fullLoggedNs = clock.nanos();
      LOG.warn(
          "The queue of channel {} is at its queue-size, so files wait in the inbox",
          store.stream().channel());
    }
  }

  private void take(List<InboxFile> files) {
    storeTrouble = null;
    takenNs = clock.nanos();
    TakenFiles take = taker.take(files, reason -> storeTrouble = reason);
    if (take != null) {
      route(take);
    }
  }

  private void route(TakenFiles take) {
    switch (Lane.of(take.bytes())) {
      case LARGE -> large.execute(() -> packer.pack(List.of(take)));
      case MEDIUM -> medium.execute(() -> packer.pack(List.of(take)));
      default -> {
        if (take.names().size() >= FLOOD_FILES && helping.compareAndSet(false, true)) {
          medium.execute(
              () -> {
                packer.pack(List.of(take));
                helping.set(false);
              });
          return;
        }
        group.add(take);
        if (group.size() >= GROUP_OBJECTS
            || group.stream().mapToLong(TakenFiles::bytes).sum() >= GROUP_BYTES) {
          packGroup();
        }
      }
    }
  }

  private void packGroup() {
    if (!group.isEmpty()) {
      packer.pack(group);
      group.clear();
    }
  }

  private String subject() {
    return "intake of channel " + store.stream().channel();
  }

  /**
   * Stops taking files. What is taken and not yet queued is found by the next start.
   *
   * @return completes once the work that is under way has ended
   */
  public CompletableFuture<?> stop() {
    closed = true;
    inbox.close();
    return CompletableFuture.allOf(small.close(), medium.close(), large.close())
        .thenRun(() -> health.forget(subject()));
  }

  private final class Listener implements InboxListener {
    @Override
    public void filesWaiting() {
      wake();
    }

    @Override
    public void refused(String printableName, String reason) {
      sink.refused();
    }

    @Override
    public void trouble(@Nullable String description) {
      inboxTrouble = description;
    }
  }
}
