package org.evencast.server.intake;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import org.evencast.common.files.CrashPoints;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.Durability;
import org.evencast.server.store.ContentDirectory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Removes taken files once the store has a copy of them. Thread-safe. */
final class Originals {
  private static final Logger LOG = LoggerFactory.getLogger(Originals.class);

  /** Bounds the space that waits to be freed. Past it the intake removes files, and slows down. */
  static final int MOST_WAITING_BUNDLES = 64;

  private final SerialExecutor background;
  private final Executor intake;
  private final Queue<TakenFiles> putOff = new ConcurrentLinkedQueue<>();
  private final Semaphore room = new Semaphore(MOST_WAITING_BUNDLES);

  Originals(Executor janitor, Executor intake) {
    this.intake = intake;
    background = new SerialExecutor(janitor);
  }

  /** For files that wait in a hidden directory of the inbox. A power cut will not undo it. */
  static void removeFromInbox(TakenFiles take) throws IOException {
    unlinkQuickly(take);
    removeFromInbox(take.directory());
  }

  static void removeFromInbox(Path hidden) throws IOException {
    ContentDirectory.deleteTree(hidden);
    Durability.flushDirectory(requireNonNull(hidden.getParent()));
    CrashPoints.reach("server.unlinked");
  }

  /**
   * For files that lie beside their copy in the store. They can wait, since they go with it at the
   * latest. On a disk, removing a small file takes longer than all else that the server does to it.
   */
  void removeFromStore(TakenFiles take) {
    if (take.names().size() > 1 && room.tryAcquire()) {
      putOff.add(take);
    } else {
      resume();
      removeNow(take);
    }
  }

  /** Starts on what was put off. Call it when the inbox has no files that should go first. */
  void resume() {
    if (background.isIdle()) {
      for (int i = putOff.size(); i > 0; i--) {
        background.execute(this::removeOldest);
      }
    }
  }

  /** Removes all that waits, on an intake thread, since the janitor may be the caller. */
  CompletableFuture<?> close() {
    CompletableFuture<?> ended = background.close();
    return putOff.isEmpty() ? ended : ended.thenRunAsync(this::removeAll, intake);
  }

  private void removeAll() {
    while (!putOff.isEmpty()) {
      removeOldest();
    }
  }

  private void removeOldest() {
    TakenFiles take = putOff.poll();
    if (take != null) {
      removeNow(take);
      room.release();
    }
  }

  private static void removeNow(TakenFiles take) {
    unlinkQuickly(take);
    try {
      ContentDirectory.deleteTree(take.directory());
      CrashPoints.reach("server.unlinked");
    } catch (IOException e) {
      LOG.warn("Leaving until the next start {}", DiskErrors.describe(take.directory(), e));
    }
  }

  /** Spares a listing, and the look that {@link Files#delete} takes at each file before it goes. */
  private static void unlinkQuickly(TakenFiles take) {
    try (DirectoryStream<Path> directory = Files.newDirectoryStream(take.directory())) {
      if (directory instanceof SecureDirectoryStream<Path> open) {
        for (String name : take.names()) {
          open.deleteFile(take.pathOf(name).toAbsolutePath());
        }
      }
    } catch (IOException e) {
      LOG.debug("The rest of {} is removed with the directory", take.directory(), e);
    }
  }
}
