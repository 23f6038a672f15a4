package org.evencast.server.intake;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.evencast.common.files.CrashPoints;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.Errno;
import org.evencast.common.files.Utf8Paths;
import org.evencast.common.host.HostClock;
import org.evencast.server.inbox.InboxFile;
import org.evencast.server.inbox.WatchedInbox;
import org.evencast.server.store.ContentDirectory;
import org.evencast.server.store.LocalStore;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Renames files out of an inbox. A rename claims exactly one version of a name, so whatever is
 * written under that name afterwards is safe. Confined to the intake's turns.
 */
final class FileTaker implements InboxDrainer.Taker {
  /** A file that could not be taken is offered again sooner than this, unless it has gone. */
  static final long STALE_TROUBLE_NS = TimeUnit.SECONDS.toNanos(10);

  private final HostClock clock;
  private final DuplicateFilter filter;
  private final PackScheduler packing;
  private final WatchedInbox inbox;
  private final LocalStore store;

  /** Whether a rename into the store has failed for crossing filesystems. */
  private boolean foreign;

  private @Nullable String trouble;
  private long takenNs;

  FileTaker(
      HostClock clock,
      WatchedInbox inbox,
      LocalStore store,
      DuplicateFilter filter,
      PackScheduler packing) {
    this.clock = clock;
    this.inbox = inbox;
    this.store = store;
    this.filter = filter;
    this.packing = packing;
  }

  /** Why the store has lately refused files, or null. */
  @Nullable String trouble() {
    return clock.nanos() - takenNs > STALE_TROUBLE_NS ? null : trouble;
  }

  @Override
  public void take(List<InboxFile> files) {
    trouble = null;
    takenNs = clock.nanos();
    TakenFiles take = rename(files);
    if (take != null) {
      store.unrecorded().name(take.id(), take.names());
      packing.add(take);
    }
  }

  @Override
  public void hurry() {
    packing.packGroup();
  }

  /**
   * Takes those of the files that are still there, and returns null if that is none. Those that the
   * store refuses are offered again.
   */
  private @Nullable TakenFiles rename(List<InboxFile> files) {
    long bytes = files.stream().mapToLong(InboxFile::size).sum();
    long id = store.unrecorded().begin(bytes, files.size() > 1 ? files.size() : 0);
    Path directory =
        foreign
            ? inbox.directory().resolve(TakenFiles.HIDDEN_PREFIX + id)
            : store.contents().files(id);
    Set<String> names = new LinkedHashSet<>();
    Set<Path> made = new HashSet<>();
    int next = 0;
    try {
      made.add(create(directory));
      for (; next < files.size(); next++) {
        InboxFile file = files.get(next);
        try {
          Path target = Utf8Paths.resolve(directory, file.name());
          if (!made.contains(target.getParent())) {
            made.add(Files.createDirectories(target.getParent()));
          }
          if (names.contains(file.name())) {
            inbox.retryLater(file); // A second version would replace the first.
          } else if (filter.isOn() && store.unrecorded().holds(file.name())) {
            inbox.retryLater(file); // It can be compared with the first once that is recorded.
          } else if (move(file, target, names.isEmpty())) {
            names.add(file.name());
          }
        } catch (IOException e) {
          if (e instanceof AtomicMoveNotSupportedException || concernsAll(e)) {
            throw e;
          }
          trouble = DiskErrors.describe(file.path(), e);
          inbox.retryLater(file);
        }
      }
    } catch (AtomicMoveNotSupportedException e) {
      discard(id, directory);
      foreign = true;
      return rename(files);
    } catch (IOException e) {
      trouble = DiskErrors.describe(directory, e);
      files.subList(next, files.size()).forEach(inbox::retryLater);
    }
    if (names.isEmpty()) {
      discard(id, directory);
      return null;
    }
    CrashPoints.reach("server.taken");
    return new TakenFiles(id, directory, List.copyOf(names), bytes);
  }

  /** Whether an error is the disk's or the process's, so that the next file would meet it too. */
  static boolean concernsAll(IOException error) {
    Errno errno = Errno.of(error);
    return switch (errno) {
      case NO_SPACE, OVER_QUOTA, READ_ONLY -> true;
      default -> errno.isShortage();
    };
  }

  private Path create(Path directory) throws IOException {
    try {
      return Files.createDirectory(directory);
    } catch (NoSuchFileException e) {
      if (foreign) {
        throw e;
      }
      store.contents().restore();
      return Files.createDirectory(directory);
    }
  }

  private boolean move(InboxFile file, Path target, boolean first) throws IOException {
    try {
      Files.move(file.path(), target, ATOMIC_MOVE);
      inbox.taken(file);
      return true;
    } catch (NoSuchFileException e) {
      inbox.retryLater(file);
    } catch (AtomicMoveNotSupportedException e) {
      if (!foreign && first) {
        throw e;
      }
      inbox.refuse(
          file, "it is on another filesystem than the inbox; give that one a channel of its own");
    } catch (FileSystemException e) {
      Path from = requireNonNull(file.path().getParent());
      // A locked subdirectory or an immutable file stays so until somebody sees to it.
      if (!(e instanceof AccessDeniedException) && Errno.of(e) != Errno.NOT_PERMITTED) {
        throw e;
      }
      inbox.refuseForNow(file, "it cannot be moved out of " + DiskErrors.describe(from, e));
    }
    return false;
  }

  private void discard(long id, Path directory) {
    store.unrecorded().end(id);
    try {
      ContentDirectory.deleteTree(directory);
    } catch (IOException e) {
      LoggerFactory.getLogger(FileTaker.class)
          .debug("An empty directory stays until the next start", e);
    }
  }
}
