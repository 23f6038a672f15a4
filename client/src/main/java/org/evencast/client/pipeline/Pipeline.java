package org.evencast.client.pipeline;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.AccessMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.ledger.PartialObject;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.client.publish.FileListener;
import org.evencast.client.publish.Publisher;
import org.evencast.client.publish.StreamSubscriptions;
import org.evencast.client.settings.Limits;
import org.evencast.client.staging.DiskTroubles;
import org.evencast.client.staging.Mounts;
import org.evencast.client.staging.ObjectKey;
import org.evencast.client.staging.StagingAreas;
import org.evencast.common.files.StateDirectory;
import org.evencast.common.host.Host;
import org.evencast.common.host.HostClock;
import org.evencast.common.host.Worker;
import org.evencast.common.metrics.Health;
import org.evencast.common.threads.Supervisor;
import org.evencast.wire.Description;
import org.evencast.wire.Layout;
import org.evencast.wire.WireException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The client's disk side. Its queues are bounded by the core's limits for memory and objects.
 *
 * <pre>
 * workers:   decode, write and hash blocks; verify, expand and unpack small objects
 * flushers:  verify, expand and flush large objects
 * publisher: flush, record the intent, rename, record it done
 * </pre>
 */
public final class Pipeline implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Pipeline.class);

  /** Each has up to two descriptors. Any further object opens its files for each write. */
  private static final int MAX_OPEN_OBJECTS = 128;

  /** Flushers mostly wait, so they may outnumber the cores. */
  private static final int FLUSHERS = 4;

  final ObjectQueues queues = new ObjectQueues();

  final HostClock clock;
  final Worker workers;
  final Worker flushers;
  final StagedFlushes flushes;

  final StagingAreas areas;
  final DiskTroubles troubles;
  final Publisher publisher;
  final boolean durable;

  private final Ledger ledger;

  /** For each object, the one attempt that may write its files. Guarded by this, as is the next. */
  private final Map<ObjectKey, Incoming> writers = new HashMap<>();

  private final Set<Incoming> keepingFilesOpen = new HashSet<>();

  private final AtomicBoolean probing = new AtomicBoolean();
  private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();

  public Pipeline(
      Host host,
      StateDirectory state,
      Ledger ledger,
      Health health,
      FileListener listener,
      Limits limits,
      boolean durable)
      throws IOException {
    this.ledger = ledger;
    this.durable = durable;
    areas = new StagingAreas(state, ledger.stationId());
    clock = host.clock();
    workers = host.newWorker("stage", Math.max(2, Math.min(8, host.cores())));
    flushers = host.newWorker("flush", FLUSHERS);
    flushes = new StagedFlushes(flushers);
    troubles = new DiskTroubles(clock, areas, health);
    publisher = new Publisher(host, ledger, areas, troubles, listener, limits, durable);
  }

  /**
   * Completes what the last run was publishing, and removes from staging what is of no more use.
   *
   * @param kept is told of each object that can be resumed
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The publisher sees to the outcomes.
  public void start(BiConsumer<StreamLedger, PartialObject> kept) {

    Set<String> keep = new HashSet<>();
    ledger.openIntents().forEach(intent -> keep.add(intent.stagedName()));
    for (StreamLedger stream : ledger.streams()) {
      for (PartialObject partial : stream.partials()) {
        ObjectKey key = new ObjectKey(stream.key(), partial.object());
        if (areas.find(key.dataName()) != null || takeBack(key, partial, keep)) {
          keep.add(key.dataName());
          keep.add(key.parityName());
          kept.accept(stream, areas.find(key.parityName()) == null ? noParity(partial) : partial);
        } else {
          stream.dropPartial(partial.object());
        }
      }
    }
    areas.sweep(keep);
    // An object that comes again waits in its queue until its open intents are dealt with.
    publisher.start().forEach((key, moved) -> queues.compose(key, workers, () -> moved));
  }

  /**
   * Begins an object, or goes on with one.
   *
   * @param resumed what is stored of it; it has this same layout
   */
  public Incoming open(
      StreamLedger stream,
      long object,
      Layout layout,
      Path directory,
      @Nullable PartialObject resumed) {
    return new Incoming(this, stream, object, layout, directory, resumed);
  }

  public StreamSubscriptions subscriptions() {
    return publisher.subscriptions;
  }

  /** The files that are verified and on record, and wait for their places. */
  public int waitingFiles() {
    return publisher.waitingFiles();
  }

  /** For small jobs that may wait for a disk. */
  public Executor chores() {
    return flushers;
  }

  public Mounts mounts() {
    return areas.mounts();
  }

  /** Removes an object that was left. */
  public void remove(StreamLedger stream, long object) {
    ObjectKey key = new ObjectKey(stream.key(), object);
    queues.run(
        key,
        workers,
        () -> {
          stream.dropPartial(object);
          deleteFiles(key);
        });
  }

  /** Creates a destination ahead of its first file, so that trouble with it shows early. */
  public void prepare(Path directory) {
    workers.execute(
        () -> {
          try {
            areas.prepare(directory);
            directory.getFileSystem().provider().checkAccess(directory, AccessMode.WRITE);
          } catch (IOException e) {
            troubles.report(directory, directory, e);
          }
        });
  }

  /** Looks, in the background, whether troubled destinations have recovered. */
  public void probe() {
    if (!troubles.isEmpty() && probing.compareAndSet(false, true)) {
      flushers.execute(
          () -> {
            troubles.probe();
            probing.set(false);
          });
    }
  }

  /** Finishes the steps that are queued. What cannot be published at once waits for a restart. */
  public CompletableFuture<?> stop() {
    publisher.stopRetrying();
    Supervisor.follow(
        queues
            .drained()
            .thenRunAsync(areas::removeEmpty, workers)
            .thenRun(() -> stopped.complete(true)));
    return stopped;
  }

  /** Lets the threads end, and waits for nothing. Call {@link #stop} first. */
  @Override
  public void close() {
    if (!stopped.isDone()) {
      LOG.warn("Stopping without waiting for the disk; the next start completes the work");
    }
    publisher.close();
    workers.close();
    flushers.close();
  }

  /** Returns the attempt that was the object's writer until now, if any. */
  synchronized @Nullable Incoming becomeWriter(ObjectKey key, Incoming attempt) {
    return writers.put(key, attempt);
  }

  synchronized boolean mayKeepFilesOpen(Incoming attempt) {
    return keepingFilesOpen.contains(attempt)
        || (keepingFilesOpen.size() < MAX_OPEN_OBJECTS && keepingFilesOpen.add(attempt));
  }

  synchronized void retireWriter(ObjectKey key, Incoming attempt) {
    writers.remove(key, attempt);
    keepingFilesOpen.remove(attempt);
  }

  void deleteFiles(ObjectKey key) {
    for (String name : List.of(key.dataName(), key.parityName())) {
      for (Path file : areas.findAll(name)) {
        StagingAreas.delete(file);
      }
    }
  }

  /** A crash between verifying a file and recording the intent leaves it under its own name. */
  private boolean takeBack(ObjectKey key, PartialObject partial, Set<String> intended) {
    try {
      Description description = partial.info() == null ? null : Description.decode(partial.info());
      if (description == null || description.isBundle() || description.isCompressed()) {
        return false;
      }
      String name = key.fileName(description.position().file());
      Path file = intended.contains(name) ? null : areas.find(name);
      if (file == null) {
        return false;
      }
      Files.move(file, file.resolveSibling(key.dataName()), ATOMIC_MOVE);
      return true;
    } catch (IOException | WireException e) {
      LOG.debug("Cannot resume {}", key, e);
      return false;
    }
  }

  /** Parked parity is deleted when its object is verified, which a checkpoint does not say. */
  private static PartialObject noParity(PartialObject partial) {
    Map<Integer, BitSet> source = new HashMap<>();
    partial
        .parked()
        .forEach(
            (block, ids) -> source.put(block, ids.get(0, partial.layout().blockLength(block))));
    source.values().removeIf(BitSet::isEmpty);
    return new PartialObject(
        partial.object(), partial.layout(), partial.info(), partial.blocks(), source);
  }
}
