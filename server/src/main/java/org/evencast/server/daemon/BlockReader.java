package org.evencast.server.daemon;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.evencast.common.files.Errno;
import org.evencast.common.host.HostClock;
import org.evencast.common.host.Worker;
import org.evencast.common.net.OutageException;
import org.evencast.common.util.LogLimit;
import org.evencast.server.core.BlockRead;
import org.evencast.server.core.Outgoing;
import org.evencast.server.queue.ObjectRow;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.ChannelStore;
import org.evencast.server.store.ContentStore;
import org.evencast.server.store.FailedRead;
import org.evencast.server.store.StoredContent;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads from the store, on workers, what the core asks for, and answers on the packet loop. */
final class BlockReader {
  private static final Logger LOG = LoggerFactory.getLogger(BlockReader.class);

  /** Spares a query for each block of an object that is being repaired. */
  private static final int REMEMBERED = 64;

  private static final int MOST_RECALLED = 4096;

  private static final Duration RETRY = Duration.ofMillis(100);

  /**
   * For an error that may be the file's own. A shortage of the process is waited out for good, as
   * is an outage of another server.
   */
  private static final long PATIENCE_NS = TimeUnit.SECONDS.toNanos(5);

  private interface Reading {
    void run() throws IOException;
  }

  /** Larger batches would save little more, and keep a small object waiting for a worker. */
  private static final int BATCH_BYTES = 1 << 20;

  private final HostClock clock;
  private final Catalogue catalogue;
  private final Worker workers;
  private final Executor loop;
  private final Map<Long, StoredContent> recent = new LinkedHashMap<>(2 * REMEMBERED, 0.75f, true);
  private final Set<Long> suspects = ConcurrentHashMap.newKeySet();
  private final LogLimit warnings = new LogLimit(1, Duration.ofSeconds(10));

  /** Confined to the packet loop. */
  private @Nullable Batch gathering;

  BlockReader(HostClock clock, Catalogue catalogue, Worker workers, Executor loop) {
    this.clock = clock;
    this.catalogue = catalogue;
    this.workers = workers;
    this.loop = loop;
  }

  /**
   * Reads and codes a block. Call it on the packet loop.
   *
   * @param object its object, where the caller has that at hand; otherwise it is looked up
   * @param unreadable hears, on a worker, of an object whose read has failed for good
   */
  void read(
      ChannelStore store,
      BlockRead read,
      @Nullable SealedObject object,
      Consumer<ObjectRow> unreadable) {
    if (gathering == null || !gathering.tryAdd(read)) {
      Batch batch = new Batch(store, read, object, unreadable);
      gathering = batch;
      loop.execute(batch::start);
    }
  }

  /**
   * Tries again what has failed for a catch-up request, since one error does not show that an
   * object is lost.
   */
  void confirm(ChannelStore store, FailedRead failed, Consumer<ObjectRow> unreadable) {
    long id = failed.row().object().id();
    if (suspects.add(id)) {
      StoredContent content = store.contents().content(failed.row().object());
      byte[] buffer = new byte[failed.length()];
      readPatiently(
          store,
          () -> {
            content.read(failed.offset(), buffer, buffer.length);
            suspects.remove(id);
          },
          () -> {
            suspects.remove(id);
            unreadable.accept(failed.row());
          });
    }
  }

  private void readPatiently(ChannelStore store, Reading reading, Runnable giveUp) {
    workers.execute(() -> attempt(store, reading, giveUp, clock.nanos()));
  }

  private void attempt(ChannelStore store, Reading reading, Runnable giveUp, long firstNs) {
    try {
      reading.run();
    } catch (IOException e) {
      complain(store, e);
      boolean shortage = e instanceof OutageException || Errno.of(e).isShortage();
      if (shortage || (!StoredContent.isGone(e) && clock.nanos() - firstNs < PATIENCE_NS)) {
        workers.after(
            RETRY, () -> attempt(store, reading, giveUp, shortage ? clock.nanos() : firstNs));
      } else {
        giveUp.run();
      }
    }
  }

  private void report(long id, Consumer<ObjectRow> unreadable) {
    try {
      catalogue.byId(id).ifPresent(unreadable);
    } catch (IOException e) {
      LOG.debug("The next request for object {} will report it", id, e);
    }
  }

  void recall(ChannelStore store, long from, long to, Consumer<List<Outgoing>> then) {
    workers.execute(
        () -> {
          List<Outgoing> found = new ArrayList<>();
          try {
            found.addAll(catalogue.retained(store.key(), from, to, MOST_RECALLED));
          } catch (IOException e) {
            complain(store, e);
          }
          loop.execute(() -> then.accept(found));
        });
  }

  private StoredContent lookUp(ChannelStore store, long id) throws IOException {
    synchronized (recent) {
      StoredContent known = recent.get(id);
      if (known != null) {
        return known;
      }
    }
    ObjectRow row = catalogue.byId(id).orElseThrow(() -> new NoSuchFileException("object " + id));
    StoredContent content = store.contents().content(row.object());
    synchronized (recent) {
      recent.put(id, content);
      if (recent.size() > REMEMBERED) {
        recent.remove(recent.keySet().iterator().next());
      }
    }
    return content;
  }

  /** Stations may ask for a damaged object again and again, so this is said only now and then. */
  private void complain(ChannelStore store, IOException error) {
    if (!(error instanceof OutageException) && warnings.allows(clock.nanos())) {
      LOG.warn("Cannot read {}", store.contents().describe(error));
    }
  }

  /**
   * Blocks of one object that are asked for in one turn of the loop. They share the opening of the
   * file and the wake-ups of both threads, which cost more than reading a block does.
   */
  private final class Batch {
    private final List<BlockRead> reads = new ArrayList<>();
    private final ChannelStore store;
    private final long id;
    private final @Nullable SealedObject object;
    private final Consumer<ObjectRow> unreadable;
    private int bytes;

    Batch(
        ChannelStore store,
        BlockRead first,
        @Nullable SealedObject object,
        Consumer<ObjectRow> unreadable) {
      this.store = store;
      this.object = object;
      this.unreadable = unreadable;
      id = first.object().stored();
      reads.add(first);
      bytes = first.length();
    }

    boolean tryAdd(BlockRead read) {
      if (read.object().stored() != id || bytes + read.length() > BATCH_BYTES) {
        return false;
      }
      reads.add(read);
      bytes += read.length();
      return true;
    }

    void start() {
      gathering = null;
      readPatiently(
          store,
          this::readAll,
          () -> {
            report(id, unreadable);
            loop.execute(() -> reads.forEach(BlockRead::failed));
          });
    }

    private void readAll() throws IOException {
      StoredContent content = object != null ? store.contents().content(object) : lookUp(store, id);
      try (ContentStore.Reader reader = content.open()) {
        for (BlockRead read : reads) {
          reader.read(read.offset(), read.buffer(), read.length());
          read.encode();
        }
      }
      loop.execute(() -> reads.forEach(BlockRead::done));
    }
  }
}
