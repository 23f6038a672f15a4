package org.evencast.server.inbox;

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
import java.util.PriorityQueue;
import java.util.function.Consumer;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.FileNames;

/**
 * Walks directory trees in short steps, so that a huge inbox delays no other, and keeps the oldest
 * files that are not yet candidates.
 */
final class Scan {
  private static final Comparator<Found> OLDEST_FIRST =
      Comparator.<Found, Instant>comparing(found -> found.stamp().modified())
          .thenComparing(Found::path);

  record Found(Path path, Stamp stamp) {}

  private record Listing(Path directory, DirectoryStream<Path> stream, Iterator<Path> paths) {}

  private final Inbox inbox;
  private final Consumer<Path> beforeListing;
  private final Deque<Path> tops;
  private final Deque<Listing> open = new ArrayDeque<>();
  private final PriorityQueue<Found> kept = new PriorityQueue<>(OLDEST_FIRST.reversed());
  private boolean leftSomeOut;

  /** The callback can watch each directory first, so that no file slips between the two. */
  Scan(Inbox inbox, Collection<Path> tops, Consumer<Path> beforeListing) {
    this.inbox = inbox;
    this.tops = new ArrayDeque<>(tops);
    this.beforeListing = beforeListing;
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
    } while (Uptime.nowNs() < deadlineNs);
    return false;
  }

  private void advance(Listing listing) {
    try {
      if (listing.paths().hasNext()) {
        Path path = listing.paths().next();
        if (!FileNames.isLeftAlone(String.valueOf(path.getFileName()))) {
          visit(path);
        }
        return;
      }
    } catch (DirectoryIteratorException e) {
      failed(listing.directory(), new IOException(e.getMessage(), e));
    }
    close(open.pop());
  }

  private void visit(Path path) {
    try {
      Stamp stamp = Stamp.of(path);
      if (stamp.kind() == Stamp.Kind.DIRECTORY) {
        beforeListing.accept(path);
        @SuppressWarnings("StreamResourceLeak") // It stays open across steps, until it is popped.
        DirectoryStream<Path> stream = Files.newDirectoryStream(path);
        open.push(new Listing(path, stream, stream.iterator()));
      } else if (!inbox.refusals.stands(path, stamp) && !inbox.candidates.contains(path)) {
        kept.add(new Found(path, stamp));
      }
    } catch (NoSuchFileException gone) {
      inbox.refusals.forget(path);
    } catch (IOException e) {
      failed(path, e);
    }
  }

  private void failed(Path path, IOException error) {
    inbox.report(path, null, DiskErrors.describe(path, error));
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
      listing.stream().close();
    } catch (IOException e) {
      failed(listing.directory(), e);
    }
  }
}
