package org.evencast.client.catchup;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import org.evencast.client.catchup.StreamAccess.Slot;
import org.evencast.client.publish.Outcome;
import org.evencast.wire.Description;
import org.evencast.wire.Layout;

/** Fetches the blocks that one object lacks. It holds one block in memory. */
final class Download {
  /** How one try for an object ended. */
  enum Result {
    SETTLED,
    /** The server no longer retains it. */
    GONE,
    MISMATCH,
    TOO_LARGE,
    /** The station has no room for it now, or its disk failed. */
    POSTPONED
  }

  private static final long CHECKPOINT_NS = TimeUnit.SECONDS.toNanos(1);

  private final CatchUpClient service;
  private final StreamAccess access;
  private final Slot slot;
  private final byte[] info;
  private final LongConsumer fetchedBytes;
  private long checkpointNs = System.nanoTime();

  Download(
      CatchUpClient service,
      StreamAccess access,
      Slot slot,
      byte[] info,
      LongConsumer fetchedBytes) {
    this.service = service;
    this.access = access;
    this.slot = slot;
    this.info = info;
    this.fetchedBytes = fetchedBytes;
  }

  /** Blocks for the transfer, and leaves verifying and publishing to the returned future. */
  CompletableFuture<Result> run(Description description) throws IOException {
    Result fetched;
    try {
      fetched = fetch();
    } catch (IOException e) {
      CompletableFuture<?> unused =
          slot.incoming().leave(info).thenAccept(left -> access.release(slot, left.orElse(null)));
      throw e;
    }
    if (fetched != Result.SETTLED) {
      slot.incoming().discard();
      access.release(slot, null);
      return CompletableFuture.completedFuture(fetched);
    }
    return slot.incoming()
        .finish(description)
        .whenComplete((outcome, failure) -> access.release(slot, null))
        .thenApply(Download::resultOf);
  }

  private Result fetch() throws IOException {
    Layout layout = slot.layout();
    byte[] buffer = new byte[layout.blocks() == 0 ? 0 : layout.blockBytes(0)];
    int block = (int) slot.held().nextAbsent(0);
    while (block < layout.blocks()) {
      int end = (int) Math.min(slot.held().next(block), layout.blocks());
      long to = Math.min(layout.blockOffset(end), layout.size());
      try (CatchUpClient.Body body =
          service.content(slot.object(), layout.blockOffset(block), to, layout.size())) {
        if (body == null) {
          return Result.GONE;
        }
        if (!body.isPartial()) {
          block = 0;
          end = layout.blocks();
        }
        for (; block < end; block++) {
          if (!copy(body, block, buffer)) {
            return Result.POSTPONED;
          }
        }
        body.expectEnd();
      }
      block = (int) slot.held().nextAbsent(block);
    }
    return Result.SETTLED;
  }

  /** Returns false if the disk failed. */
  private boolean copy(CatchUpClient.Body body, int block, byte[] buffer) throws IOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException("the station is stopping");
    }
    int length = slot.layout().blockBytes(block);
    body.readFully(buffer, length);
    fetchedBytes.accept(length);
    boolean written = slot.incoming().writeWhole(block, buffer).join();
    if (System.nanoTime() - checkpointNs >= CHECKPOINT_NS) {
      checkpointNs = System.nanoTime();
      slot.incoming().checkpoint(info);
    }
    return written;
  }

  private static Result resultOf(Outcome outcome) {
    return switch (outcome) {
      case SETTLED, REFUSED -> Result.SETTLED;
      case MISMATCH -> Result.MISMATCH;
      case DISK_ERROR -> Result.POSTPONED;
    };
  }
}
