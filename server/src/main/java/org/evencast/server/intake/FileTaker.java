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
import java.util.function.Consumer;
import org.evencast.common.files.CrashPoints;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.Errno;
import org.evencast.common.files.Utf8Paths;
import org.evencast.server.inbox.InboxFile;
import org.evencast.server.inbox.WatchedInbox;
import org.evencast.server.store.ChannelStore;
import org.evencast.server.store.ContentDirectory;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Renames files out of an inbox. A rename claims exactly one version of a name, so whatever is
 * written under that name afterwards is safe. Confined to the intake's turns.
 */
final class FileTaker {
  private final WatchedInbox inbox;
  private final ChannelStore store;

  /** Whether a rename into the store has failed for crossing filesystems. */
  private boolean foreign;

  FileTaker(WatchedInbox inbox, ChannelStore store) {
    this.inbox = inbox;
    this.store = store;
  }

  /**
   * Takes those of the files that are still there.
   *
   * @param trouble is told why the store takes no more; the files stay and are offered again
   * @return null if none was taken
   */
  @Nullable TakenFiles take(List<InboxFile> files, Consumer<String> trouble) {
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
          } else if (move(file, target, names.isEmpty())) {
            names.add(file.name());
          }
        } catch (IOException e) {
          if (e instanceof AtomicMoveNotSupportedException || concernsAll(e)) {
            throw e;
          }
          trouble.accept(DiskErrors.describe(file.path(), e));
          inbox.retryLater(file);
        }
      }
    } catch (AtomicMoveNotSupportedException e) {
      discard(id, directory);
      foreign = true;
      return take(files, trouble);
    } catch (IOException e) {
      trouble.accept(DiskErrors.describe(directory, e));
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
