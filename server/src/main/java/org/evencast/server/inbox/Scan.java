package org.evencast.server.inbox;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.stream.Stream;
import org.evencast.common.files.Disk;
import org.evencast.common.files.FileNames;
import org.jspecify.annotations.Nullable;

/**
 * Walks directory trees in short steps, so that a huge inbox delays no other, and keeps the oldest
 * files that are not yet candidates.
 */
final class Scan {
  private static final Comparator<Found> OLDEST_FIRST =
      Comparator.<Found, Instant>comparing(found -> found.version().modified())
          .thenComparing(Found::path);

  /** What a scan needs from its inbox's tracker. */
  interface Guide {
    /** Is called before each directory is listed, so that no file slips between the two. */
    void watch(Path directory);

    /** When a directory was renamed into place, if that is known. */
    @Nullable Instant movedInAt(Path directory);

    /** Is told of each empty subdirectory, innermost first. Returns whether it has removed it. */
    boolean sweep(EmptyDirectorySweeper.Empty directory) throws IOException;
  }

  /**
   * A file.
   *
   * @param movedIn whether its times prove that a rename brought it here, complete
   */
  record Found(Path path, FileVersion version, boolean movedIn) {}

  /** A directory that is being read. */
  private static final class Listing {
    final Path directory;
    final FileVersion version;
    final @Nullable Instant born;

    /** When this directory came to be where it is, or earlier. */
    final Instant arrived;

    final DirectoryStream<Path> stream;
    final Iterator<Path> paths;
    int entries;
    int removed;

    @SuppressWarnings("StreamResourceLeak") // It stays open across steps, until it is popped.
    Listing(Path directory, FileVersion version, @Nullable Instant born, Instant arrived)
        throws IOException {
      this.directory = directory;
      this.version = version;
      this.born = born;
      this.arrived = arrived;
      stream = Files.newDirectoryStream(directory);
      paths = stream.iterator();
    }
  }

  private final WatchedInbox inbox;
  private final CompletionPolicy completion;
  private final Guide guide;
  private final Deque<Path> tops;
  private final Deque<Listing> open = new ArrayDeque<>();
  private final PriorityQueue<Found> kept = new PriorityQueue<>(OLDEST_FIRST.reversed());
  private boolean leftSomeOut;
  private boolean hindered;

  Scan(WatchedInbox inbox, Collection<Path> tops, Guide guide) {
    this.inbox = inbox;
    this.completion = inbox.completion();
    this.tops = new ArrayDeque<>(tops);
    this.guide = guide;
  }

  /** Works until the deadline, but makes some progress in any case. Returns whether it is done. */
  boolean advance(long deadlineNs) {
    int room = inbox.candidates.room();
    do {
      Listing listing = open.peek();
      if (listing != null) {
        advance(listing);
      } else if (!tops.isEmpty()) {
        visit(tops.remove());
      } else {
        return true;
      }
      while (kept.size() > room) {
        kept.remove();
        leftSomeOut = true;
      }
    } while (inbox.uptime.nowNs() < deadlineNs);
    return false;
  }

  private void advance(Listing listing) {
    try {
      if (listing.paths.hasNext()) {
        Path path = listing.paths.next();
        listing.entries++;
        if (!FileNames.isLeftAlone(String.valueOf(path.getFileName()))) {
          visit(path);
        }
        return;
      }
    } catch (DirectoryIteratorException e) {
      failed(listing.directory, requireNonNull(e.getCause()));
    }
    close(open.pop());
    Listing parent = open.peek();
    if (parent != null && listing.entries == listing.removed && sweep(listing)) {
      parent.removed++;
    }
  }

  private boolean sweep(Listing empty) {
    String name = inbox.nameOf(empty.directory);
    try {
      return !completion.rules().keepsDirectory(name)
          && guide.sweep(
              new EmptyDirectorySweeper.Empty(
                  empty.directory, name, empty.version, empty.born, empty.removed > 0));
    } catch (IOException e) {
      return false; // It has gone, or stays until the next scan.
    }
  }

  private void visit(Path path) {
    if (inbox.ignores(path)) {
      return;
    }
    try {
      FileVersion version = FileVersion.of(path);
      if (version.kind() == FileVersion.Kind.DIRECTORY) {
        enter(path, version);
      } else if (!inbox.refusals.stands(path, version)
          && !inbox.candidates.contains(path)
          && !completion.isLeftToALaterScan(
              inbox.nameOf(path), version, inbox.uptime.timeOfDay())) {
        kept.add(new Found(path, version, wasMovedIn(path, version)));
      }
    } catch (NoSuchFileException gone) {
      inbox.refusals.forget(path);
    } catch (IOException e) {
      failed(path, e);
    }
  }

  private void enter(Path directory, FileVersion version) throws IOException {
    guide.watch(directory);
    Instant born = Disk.of(directory).birthTime(directory);
    Listing parent = open.peek();
    Instant arrived =
        Stream.of(born, guide.movedInAt(directory), parent == null ? null : parent.arrived)
            .filter(Objects::nonNull)
            .max(Comparator.naturalOrder())
            .orElse(Instant.MIN);
    open.push(new Listing(directory, version, born, arrived));
  }

  /**
   * A new directory fills before it has a watch. A file that was written before its directory was
   * here has come by a rename, its own or the directory's.
   */
  private boolean wasMovedIn(Path file, FileVersion version) {
    Listing listing = open.peek();
    if (listing == null || !completion.local() || !inbox.uptime.vouchesFor(listing.arrived)) {
      return false;
    }
    if (version.changed().isBefore(listing.arrived)) {
      return true;
    }
    Instant born =
        version.modified().isAfter(listing.arrived) ? null : Disk.of(file).birthTime(file);
    return born != null && born.isBefore(listing.arrived);
  }

  private void failed(Path path, IOException error) {
    hindered |= inbox.mayPass(path, error);
  }

  /** Whether an error that may pass has kept something out of sight. */
  boolean wasHindered() {
    return hindered;
  }

  List<Found> oldestFirst() {
    List<Found> found = new ArrayList<>(kept);
    found.sort(OLDEST_FIRST);
    return found;
  }

  int size() {
    return kept.size();
  }

  boolean leftSomeOut() {
    return leftSomeOut;
  }

  void abandon() {
    while (!open.isEmpty()) {
      close(open.pop());
    }
  }

  private void close(Listing listing) {
    try {
      listing.stream.close();
    } catch (IOException e) {
      failed(listing.directory, e);
    }
  }
}
