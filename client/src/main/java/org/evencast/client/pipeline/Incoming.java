package org.evencast.client.pipeline;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.evencast.client.core.Block;
import org.evencast.client.ledger.PartialObject;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.client.publish.PublishOutcome;
import org.evencast.client.publish.VerifiedObject;
import org.evencast.client.publish.Verifier;
import org.evencast.client.staging.ObjectKey;
import org.evencast.client.staging.StagedObject;
import org.evencast.client.staging.StagingAreas;
import org.evencast.common.files.CrashPoints;
import org.evencast.common.files.FileNames;
import org.evencast.common.zstd.BadFrameException;
import org.evencast.wire.Description;
import org.evencast.wire.Layout;
import org.evencast.wire.WireException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One object on its way to its destination, by multicast or by catch-up. Any thread may call; no
 * call blocks, and the calls take effect in their order. It ends with {@link #finish}, {@link
 * #leave} or {@link #discard}.
 */
public final class Incoming {
  private static final Logger LOG = LoggerFactory.getLogger(Incoming.class);

  /** From this size on, the flushers verify and flush an object, so that small ones do not wait. */
  private static final long LARGE_BYTES = 1 << 20;

  private enum Phase {
    ACTIVE,
    /** It was finished, left or discarded, or another attempt took over. It touches no file. */
    ENDED
  }

  private enum Checkpoint {
    IDLE,
    FLUSHING,
    /** Another was asked for during the flush, and begins when that ends. */
    FLUSHING_WITH_NEXT_DUE
  }

  private final Pipeline pipeline;
  private final StreamLedger stream;
  private final ObjectKey key;
  private final Layout layout;
  private final Path directory;
  private final @Nullable PartialObject resumed;
  private final CompletableFuture<Boolean> recorded = new CompletableFuture<>();

  private final CompletableFuture<Boolean> handedOn = new CompletableFuture<>();
  private volatile CompletableFuture<?> turn = completedFuture(true);

  // Only the object's steps touch these, and they run one at a time.
  private Phase phase = Phase.ACTIVE;

  /** The destination near which it is staged. */
  private Path destination;

  private Checkpoint checkpoint = Checkpoint.IDLE;
  private byte @Nullable [] latestInfo;

  /** Null until the first write opens the files. */
  private @Nullable StagedObject staged;

  /** Whether the ledger has a checkpoint, which must go when the files do. */
  private boolean checkpointed;

  /**
   * Whether every flush so far has worked. Linux reports a failed write only once, so a later flush
   * that works proves nothing.
   */
  private CompletableFuture<Boolean> allFlushed = completedFuture(true);

  private interface Write {
    void to(StagedObject object) throws IOException;
  }

  Incoming(
      Pipeline pipeline,
      StreamLedger stream,
      long object,
      Layout layout,
      Path directory,
      @Nullable PartialObject resumed) {
    this.pipeline = pipeline;
    this.stream = stream;
    this.key = new ObjectKey(stream.key(), object);
    this.layout = layout;
    this.directory = directory;
    destination = directory;
    this.resumed = resumed;
    checkpointed = resumed != null;
  }

  /**
   * If this comes before the first block, a file that a route sends to another filesystem is staged
   * there, and so need not be copied.
   */
  public void describe(Description description) {
    if (!description.isBundle()
        && !pipeline.subscriptions().sorting(stream.id()).routes().isEmpty()) {
      pipeline.queues.run(
          key,
          pipeline.workers,
          () ->
              destination =
                  pipeline.subscriptions().destination(stream.id(), directory, description.name()));
    }
  }

  /** Stores a block, whole or not. The answer is false if the disk failed; then all is removed. */
  public CompletableFuture<Boolean> write(Block block) {
    return queue(object -> object.write(block));
  }

  /** As {@link #write}, for a whole block whose bytes are at the start of the array. */
  public CompletableFuture<Boolean> writeWhole(int block, byte[] bytes) {
    return queue(object -> object.writeWhole(block, bytes));
  }

  /** Tells the ledger what is stored, so that a restart need not ask for it again. */
  public void checkpoint(byte @Nullable [] info) {
    pipeline.queues.run(key, pipeline.workers, () -> beginCheckpoint(info));
  }

  /**
   * Has {@link #finish} give the files to the publisher only once {@code turn} has completed.
   *
   * @return completes when it has done so, or has failed
   */
  public CompletableFuture<?> publishAfter(CompletableFuture<?> turn) {
    this.turn = turn;
    return handedOn;
  }

  /** Verifies and publishes the object, of which every block has been written. */
  public CompletableFuture<PublishOutcome> finish(Description description) {
    boolean large = description.originalSize() >= LARGE_BYTES;
    Executor pool = large ? pipeline.flushers : pipeline.workers;
    return pipeline
        .queues
        .compose(key, pool, () -> verifyOnceFlushed(description, large, pool))
        .whenComplete(
            (outcome, failure) -> {
              handedOn.complete(true);
              recorded.complete(true);
            });
  }

  /**
   * Completes once the ledger knows what {@link #finish} will do, though files may still wait for
   * their places.
   */
  public CompletableFuture<Boolean> recorded() {
    return recorded;
  }

  /** Keeps what is stored for later. The answer says what that is, if anything. */
  public CompletableFuture<Optional<PartialObject>> leave(byte @Nullable [] info) {
    return pipeline.queues.compose(key, pipeline.workers, () -> keep(info));
  }

  /** Removes what is stored. */
  public void discard() {
    pipeline.queues.run(key, pipeline.workers, this::remove);
  }

  private CompletableFuture<Boolean> queue(Write write) {
    return pipeline.queues.overlap(key, pipeline.workers, () -> attempt(write));
  }

  /** Returns the rest of the work, which answers whether the write has worked. */
  private Supplier<Boolean> attempt(Write write) {
    if (phase == Phase.ENDED) {
      return () -> false;
    }
    try {
      StagedObject object = open();
      write.to(object);
      if (!pipeline.mayKeepFilesOpen(this)) {
        object.closeFiles();
      }
      return () -> {
        object.hashWritten();
        return true;
      };
    } catch (IOException e) {
      fail(e);
      return () -> false;
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Writes go on during the flush.
  private void beginCheckpoint(byte @Nullable [] info) {
    latestInfo = info;
    stageIfEmpty();
    if (phase == Phase.ENDED || staged == null) {
      return;
    }
    if (checkpoint != Checkpoint.IDLE) {
      checkpoint = Checkpoint.FLUSHING_WITH_NEXT_DUE;
      return;
    }
    checkpoint = Checkpoint.FLUSHING;
    PartialObject partial = account(staged, info);
    flush(staged)
        .thenAccept(
            flushed ->
                pipeline.queues.run(key, pipeline.workers, () -> endCheckpoint(partial, flushed)));
  }

  private void endCheckpoint(PartialObject partial, boolean flushed) {
    failUnless(flushed);
    if (phase == Phase.ACTIVE) {
      stream.checkpoint(partial);
      checkpointed = true;
    }
    boolean nextIsDue = checkpoint == Checkpoint.FLUSHING_WITH_NEXT_DUE;
    checkpoint = Checkpoint.IDLE;
    if (nextIsDue) {
      beginCheckpoint(latestInfo);
    }
  }

  private CompletableFuture<Optional<PartialObject>> keep(byte @Nullable [] info) {
    stageIfEmpty();
    if (phase == Phase.ENDED || staged == null) {
      Optional<PartialObject> untouched =
          Optional.ofNullable(phase == Phase.ENDED ? null : resumed);
      end();
      return completedFuture(untouched);
    }
    end();
    PartialObject partial = account(staged, info);
    return flush(staged)
        .thenApply(
            flushed -> {
              if (!flushed) {
                deleteAll();
                return Optional.empty();
              }
              stream.checkpoint(partial);
              return Optional.of(partial);
            });
  }

  /** An empty file has no block whose write would stage it, and may yet have to wait its turn. */
  private void stageIfEmpty() {
    if (layout.size() == 0) {
      Supplier<Boolean> unused = attempt(object -> {});
    }
  }

  private PartialObject account(StagedObject object, byte @Nullable [] info) {
    return new PartialObject(key.object(), layout, info, object.blocks(), object.parked());
  }

  private CompletableFuture<Boolean> flush(StagedObject object) {
    if (pipeline.durable) {
      allFlushed =
          allFlushed.thenCombine(pipeline.flushes.flush(object.files()), Boolean::logicalAnd);
    }
    return allFlushed;
  }

  private CompletableFuture<PublishOutcome> verifyOnceFlushed(
      Description description, boolean large, Executor pool) {
    if (!allFlushed.isDone()) {
      return allFlushed.thenComposeAsync(
          flushed -> verifyOnceFlushed(description, large, pool), pool);
    }
    failUnless(allFlushed.getNow(false));
    return verify(description, large);
  }

  private void failUnless(boolean flushed) {
    if (!flushed && phase == Phase.ACTIVE) {
      fail(new IOException("a staged file could not be flushed"));
    }
  }

  private CompletableFuture<PublishOutcome> verify(Description description, boolean large) {
    if (phase == Phase.ENDED) {
      return completedFuture(PublishOutcome.DISK_ERROR);
    }
    CrashPoints.reach("client.staged");
    try {
      List<VerifiedObject.Member> files =
          Verifier.verify(
              open(),
              key,
              description,
              large && pipeline.durable,
              pipeline.subscriptions().dropsDuplicates(stream.id()),
              pipeline.subscriptions().sorting(stream.id()).mtime(),
              pipeline.clock.instant());
      end();
      CrashPoints.reach("client.verified");
      CompletableFuture<PublishOutcome> published =
          publishInTurn(new VerifiedObject(stream, description, directory, files))
              .thenApply(this::forgetUnlessSettled);
      boolean leftFrame = description.isCompressed() && !description.isBundle();
      return leftFrame
          ? published.whenCompleteAsync(
              (outcome, failure) -> pipeline.deleteFiles(key), pipeline.flushers)
          : published;
    } catch (WireException | BadFrameException e) {
      LOG.warn(
          "Dropping object {} of channel {} ({}): {}",
          key.object(),
          stream.id().channel(),
          description.isBundle() ? "a bundle" : FileNames.printable(description.name()),
          e.getMessage());
      remove();
      return completedFuture(
          e instanceof BadFrameException ? PublishOutcome.BAD_FRAME : PublishOutcome.MISMATCH);
    } catch (IOException e) {
      fail(e);
      return completedFuture(PublishOutcome.DISK_ERROR);
    }
  }

  private CompletableFuture<PublishOutcome> publishInTurn(VerifiedObject object) {
    if (!turn.isDone()) {
      return turn.thenComposeAsync(come -> publishInTurn(object), pipeline.workers);
    }
    CompletableFuture<PublishOutcome> outcome =
        pipeline.publisher.publish(object, () -> recorded.complete(true));
    handedOn.complete(true);
    return outcome;
  }

  private PublishOutcome forgetUnlessSettled(PublishOutcome outcome) {
    if (outcome != PublishOutcome.SETTLED && outcome != PublishOutcome.REFUSED && checkpointed) {
      stream.dropPartial(key.object());
    }
    return outcome;
  }

  private StagedObject open() throws IOException {
    if (staged != null) {
      return staged;
    }
    // Multicast and catch-up may both have the object. The earlier attempt ends here, because it
    // must not write to what this one hashes.
    Incoming earlier = pipeline.becomeWriter(key, this);
    if (earlier != null) {
      earlier.end();
      checkpointed |= earlier.checkpointed;
    }
    if (resumed != null) {
      Path found = pipeline.areas.find(key.dataName());
      if (found == null) {
        throw new NoSuchFileException(pipeline.areas.home().resolve(key.dataName()).toString());
      }
      staged = openIn(StagingAreas.parentOf(found));
      staged.resume(resumed.blocks(), resumed.parked());
      return staged;
    }
    try {
      staged = openIn(pipeline.areas.areaFor(destination));
    } catch (IOException e) {
      // The object can wait in the state directory until its destination is back.
      pipeline.troubles.report(destination, destination, e);
      staged = openIn(pipeline.areas.home());
    }
    if (earlier != null) {
      staged.adoptParityFile();
    }
    return staged;
  }

  private StagedObject openIn(Path area) throws IOException {
    return new StagedObject(area, key, layout, pipeline.durable);
  }

  private void fail(IOException error) {
    Path where = staged == null ? destination : StagingAreas.parentOf(staged.path());
    pipeline.troubles.report(destination, where, error);
    remove();
  }

  private void remove() {
    if (phase == Phase.ACTIVE) {
      end();
      deleteAll();
    }
  }

  private void deleteAll() {
    if (checkpointed) {
      stream.dropPartial(key.object());
    }
    pipeline.deleteFiles(key);
  }

  private void end() {
    phase = Phase.ENDED;
    pipeline.retireWriter(key, this);
    try {
      if (staged != null) {
        staged.closeFiles();
      }
    } catch (IOException e) {
      LOG.debug("Cannot close {}; its hash will tell whether that matters", key, e);
    }
  }
}
