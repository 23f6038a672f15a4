package org.evencast.client.catchup;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.evencast.client.catchup.StreamAccess.Refusal;
import org.evencast.client.catchup.StreamAccess.Slot;
import org.evencast.client.publish.PublishOutcome;
import org.evencast.common.threads.Supervisor;
import org.evencast.wire.Description;
import org.evencast.wire.Layout;
import org.jspecify.annotations.Nullable;

/**
 * One try for one object. Its steps run on the downloaders, one after another, and it holds one
 * block in memory.
 *
 * <pre>
 * describe -> find room in staging -> request a run of missing blocks -> copy each -> publish
 * </pre>
 *
 * It has one of the connections from its start until its last block is written.
 */
final class Download {
  /** How the try ended, unless the service failed. */
  enum Result {
    SETTLED,
    /** It is whole, and {@code in-order} holds it back. Its final result comes later. */
    WAITING,
    /** The server no longer retains it. */
    GONE,
    MISMATCH,
    BAD_FRAME,
    TOO_LARGE,
    /** The station has no room for it now, or its disk failed. */
    POSTPONED
  }

  /** Room usually comes back within this many waits, as other objects are published. */
  private static final int ROOM_WAITS = 20;

  private static final Duration ROOM_WAIT = Duration.ofMillis(25);
  private static final long CHECKPOINT_NS = 1_000_000_000;

  private interface Step<T> {
    void run(T input) throws IOException;
  }

  final long object;

  private final CatchUpWorkers workers;
  private final CatchUpClient service;
  private final StreamAccess access;
  private final byte @Nullable [] listedInfo;
  private final CompletableFuture<Result> result = new CompletableFuture<>();
  private final CompletableFuture<Result> waiting = new CompletableFuture<>();
  private @Nullable Copy copy;

  /** {@code listedInfo} is the object's INFO, if a page has brought it already. */
  Download(
      CatchUpWorkers workers,
      CatchUpClient service,
      StreamAccess access,
      long object,
      byte @Nullable [] listedInfo) {
    this.workers = workers;
    this.service = service;
    this.access = access;
    this.object = object;
    this.listedInfo = listedInfo;
  }

  /** Fails with an {@link UncheckedIOException} if the service does. */
  CompletableFuture<Result> result() {
    return result;
  }

  /** As {@link #result}, but it does not wait for {@code in-order}. */
  CompletableFuture<Result> promptResult() {
    return result.applyToEither(waiting, first -> first);
  }

  /** Begins, with a connection's permit. */
  void start() {
    after(CompletableFuture.completedFuture(true), begun -> describe());
  }

  /** Gives the permit back unused. */
  void skip() {
    end(Result.POSTPONED);
  }

  private void describe() throws IOException {
    checkRunning();
    byte[] info = listedInfo != null ? listedInfo : service.info(object);
    if (info == null) {
      end(Result.GONE);
      return;
    }
    Description description = service.describe(info);
    if (description.position().object() != object) {
      throw new IOException("it describes another object than was asked for");
    }
    if (!access.believes(info)) {
      throw new IOException("it gives a description that no trusted key has signed");
    }
    findRoom(description, info, ROOM_WAITS);
  }

  private void findRoom(Description description, byte[] info, int waitsLeft) {
    after(
        access.admit(description),
        admission -> {
          if (admission instanceof Slot slot) {
            copy = new Copy(slot, description, info);
            copy.requestFrom(0);
          } else if (admission == Refusal.TOO_LARGE) {
            end(Result.TOO_LARGE);
          } else if (waitsLeft == 0 || workers.isStopping()) {
            end(Result.POSTPONED);
          } else {
            workers.downloaders.after(ROOM_WAIT, () -> findRoom(description, info, waitsLeft - 1));
          }
        });
  }

  private <T> void after(CompletableFuture<T> answer, Step<T> step) {
    Supervisor.follow(
        answer.thenAcceptAsync(
            input -> {
              try {
                step.run(input);
              } catch (IOException e) {
                fail(e);
              }
            },
            workers.downloaders));
  }

  private void checkRunning() throws InterruptedIOException {
    if (workers.isStopping()) {
      throw new InterruptedIOException("the station is stopping");
    }
  }

  /**
   * What has come is set aside first, so that the fetcher can evict it if it gives the service up.
   * The attempt then hears of the failure before the connection can go to another of its objects.
   */
  private void fail(IOException failure) {
    CompletableFuture<?> left =
        copy == null ? CompletableFuture.completedFuture(true) : copy.leave();
    Supervisor.follow(
        left.whenComplete(
            (done, error) -> {
              result.completeExceptionally(new UncheckedIOException(failure));
              freeConnection();
            }));
  }

  private void end(Result how) {
    result.complete(how);
    freeConnection();
  }

  private void freeConnection() {
    workers.planner.execute(workers.connections::giveBack);
  }

  private static Result resultOf(PublishOutcome outcome) {
    return switch (outcome) {
      case SETTLED, REFUSED -> Result.SETTLED;
      case MISMATCH -> Result.MISMATCH;
      case BAD_FRAME -> Result.BAD_FRAME;
      case DISK_ERROR -> Result.POSTPONED;
    };
  }

  /** Copies the blocks that a place in staging lacks. */
  private final class Copy {
    private final Slot slot;
    private final Layout layout;
    private final Description description;
    private final byte[] info;
    private byte[] buffer;
    private CatchUpClient.@Nullable Body reply;
    private long checkpointNs = workers.clock.nanos();

    Copy(Slot slot, Description description, byte[] info) {
      this.slot = slot;
      this.description = description;
      this.info = info;
      layout = slot.layout();
      buffer = new byte[layout.blocks() == 0 ? 0 : layout.blockBytes(0)];
    }

    /** Asks for the first run of missing blocks from this one on. */
    void requestFrom(int block) throws IOException {
      int first = (int) slot.held().nextAbsent(block);
      if (first >= layout.blocks()) {
        publish();
        return;
      }
      int end = (int) Math.min(slot.held().next(first), service.endOfSlice(layout, first));
      long to = Math.min(layout.blockOffset(end), layout.size());
      reply = service.content(object, layout.blockOffset(first), to, layout.size());
      if (reply == null) {
        discard(Result.GONE);
      } else if (reply.isPartial()) {
        copyBlocks(reply, first, end);
      } else {
        copyBlocks(reply, 0, layout.blocks());
      }
    }

    /** Keeps what has come for a later try. */
    CompletableFuture<?> leave() {
      closeReply();
      return slot.incoming()
          .leave(info)
          .thenAccept(left -> access.release(slot, left.orElse(null)));
    }

    private void copyBlocks(CatchUpClient.Body body, int block, int end) throws IOException {
      if (block == end) {
        body.expectEnd();
        closeReply();
        requestFrom(end);
        return;
      }
      checkRunning();
      int length = layout.blockBytes(block);
      body.readFully(buffer, length);
      workers.fetchedBytes.add(length);
      after(
          slot.incoming().writeWhole(block, buffer),
          written -> {
            if (written) {
              checkpointIfDue();
              copyBlocks(body, block + 1, end);
            } else {
              discard(Result.POSTPONED);
            }
          });
    }

    private void checkpointIfDue() {
      long nowNs = workers.clock.nanos();
      if (nowNs - checkpointNs >= CHECKPOINT_NS) {
        checkpointNs = nowNs;
        slot.incoming().checkpoint(info);
      }
    }

    private void publish() {
      buffer = new byte[0]; // Thousands of objects may wait for their turns.
      Supervisor.follow(
          access
              .awaitTurn(slot, description, () -> waiting.complete(Result.WAITING))
              .thenCompose(goOn -> goOn ? finish() : postpone()));
      freeConnection();
    }

    private CompletableFuture<@Nullable Void> postpone() {
      return leave().thenRun(() -> result.complete(Result.POSTPONED));
    }

    private CompletableFuture<@Nullable Void> finish() {
      return slot.incoming()
          .finish(description)
          .whenComplete(
              (outcome, failure) -> {
                access.release(slot, null);
                result.complete(failure == null ? resultOf(outcome) : Result.POSTPONED);
              })
          .thenRun(() -> {});
    }

    private void discard(Result how) {
      closeReply();
      slot.incoming().discard();
      access.release(slot, null);
      end(how);
    }

    private void closeReply() {
      if (reply != null) {
        reply.close();
        reply = null;
      }
    }
  }
}
