package org.evencast.server.inbox;

import static org.evencast.server.inbox.Uptime.MILLISECOND_NS;
import static org.evencast.server.inbox.Uptime.SECOND_NS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.FileNames;
import org.evencast.common.files.Utf8Paths;
import org.evencast.server.inbox.Candidates.Evidence;
import org.evencast.server.inbox.Candidates.Sighting;
import org.evencast.server.inbox.Candidates.Turn;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One watched directory, as its consumer sees it. The consumer pulls complete files when it has
 * room, and for each one renames it away, {@link #refuse refuses} it or asks to {@link
 * #retryLater}. A file may be gone by then. Any thread may call.
 */
public final class Inbox implements AutoCloseable {
  /** Why a file that was taken has to wait. */
  public static final String BEING_WRITTEN =
      "a program has it open for writing; it is sent once that closes it";

  private static final Logger LOG = LoggerFactory.getLogger(Inbox.class);

  private static final long LONGEST_PAUSE_NS = SECOND_NS;
  private static final long STALLED_WRITER_NS = 3600 * SECOND_NS;

  /**
   * The directory behind the configured path at present.
   *
   * @param local whether events and leases see every writer
   */
  record Root(Path path, boolean local) {}

  final Candidates candidates = new Candidates(InboxWatcher.SMALLEST_SHARE);
  final Refusals refusals = new Refusals();
  final InboxListener listener;
  private final Path directory;
  private final WatchSettings settings;
  private final Runnable wakeWatcher;
  private volatile Root root;
  private volatile boolean closed;

  Inbox(Path directory, InboxListener listener, WatchSettings settings, Runnable wakeWatcher)
      throws IOException {
    this.directory = directory;
    this.listener = listener;
    this.settings = settings;
    this.wakeWatcher = wakeWatcher;
    this.root = findRoot(directory);
  }

  /** The directory, as it was configured. */
  public Path directory() {
    return directory;
  }

  /**
   * Returns complete files, roughly oldest first; fewer than {@code max} only if there are no more
   * for now. Examines each on the calling thread, so this may wait for the disk.
   */
  public List<InboxFile> poll(int max) {
    List<InboxFile> files = new ArrayList<>();
    Set<Path> realDirectories = new HashSet<>();
    while (files.size() < max && !closed) {
      Turn turn = candidates.next();
      if (turn == null) {
        break;
      }
      InboxFile file = examine(turn, realDirectories);
      if (file != null) {
        files.add(file);
      }
    }
    if (candidates.wantsScan()) {
      wakeWatcher.run();
    }
    return files;
  }

  /** Leaves the file where it is, reports it once, and does not offer it again until it changes. */
  public void refuse(InboxFile file, String reason) {
    Stamp offered = candidates.takeBack(file.path(), Uptime.nowNs() + LONGEST_PAUSE_NS);
    report(file.path(), offered, reason);
  }

  /** Offers the file again in a second or two; where there is no lease, once it has settled. */
  public void retryLater(InboxFile file) {
    candidates.takeBack(file.path(), Uptime.nowNs() + LONGEST_PAUSE_NS);
  }

  /**
   * Whether a lease shows that a program has the file open for writing. It also works once the file
   * is renamed, so a consumer can catch a writer that came between the offer and the rename.
   */
  public boolean isBeingWritten(Path file) {
    return lease(file) == Lease.WRITER;
  }

  /** Reads as {@link SmallFiles#read} does, and throws if {@link #isBeingWritten} would be true. */
  public int readUnlessWritten(Path file, byte[] target, int offset, int most) throws IOException {
    return settings.leases() && root.local()
        ? SmallFiles.readLeased(file, target, offset, most)
        : SmallFiles.read(file, target, offset, most);
  }

  /** Stops watching, and leaves the files alone. */
  @Override
  public void close() {
    closed = true;
    wakeWatcher.run();
  }

  private @Nullable InboxFile examine(Turn turn, Set<Path> realDirectories) {
    Path path = turn.path();
    Path top = root.path();
    try {
      if (path.startsWith(top) && isReal(path.getParent(), realDirectories)) {
        Stamp stamp = Stamp.of(path);
        if (stamp.kind() != Stamp.Kind.DIRECTORY && !refusals.stands(path, stamp)) {
          return judge(turn, stamp, top);
        }
      }
    } catch (NoSuchFileException gone) {
      refusals.forget(path);
    } catch (IOException e) {
      report(path, null, DiskErrors.describe(path, e));
    }
    candidates.drop(turn);
    return null;
  }

  /** A directory on the way may have been swapped for a link since the name was noticed. */
  private static boolean isReal(@Nullable Path directory, Set<Path> known) throws IOException {
    return directory != null
        && (known.contains(directory)
            || (directory.toRealPath().equals(directory) && known.add(directory)));
  }

  private @Nullable InboxFile judge(Turn turn, Stamp stamp, Path top) throws IOException {
    if (stamp.kind() != Stamp.Kind.FILE) {
      String kind =
          stamp.kind() == Stamp.Kind.LINK ? "a symbolic link" : "a pipe, socket or device";
      return reject(turn, stamp, "it is " + kind + ", and only regular files are sent");
    }
    long nowNs = Uptime.nowNs();
    Sighting sighting = turn.sighting();
    if (sighting == null || !sighting.stamp().equals(stamp)) {
      sighting = new Sighting(stamp, nowNs, false);
    } else if (sighting.offered()) {
      candidates.hold(turn, sighting, nowNs + LONGEST_PAUSE_NS);
      return null;
    }
    Lease lease = lease(turn.path());
    long unchangedNs = nowNs - sighting.sinceNs();
    long pauseNs = pauseNs(turn, stamp, lease, unchangedNs);
    if (pauseNs > 0) {
      if (unchangedNs > STALLED_WRITER_NS) {
        report(turn.path(), null, "its writer has neither changed nor closed it for an hour");
      }
      if (candidates.hold(turn, sighting, nowNs + pauseNs) && pauseNs < LONGEST_PAUSE_NS) {
        wakeWatcher.run();
      }
      return null;
    }
    String name = Utf8Paths.relativeName(top, turn.path());
    if (name == null) {
      return reject(turn, stamp, "the name is not UTF-8");
    }
    String reason = FileNames.refusal(name);
    if (reason != null) {
      return reject(turn, stamp, reason);
    }
    if (lease == Lease.UNKNOWN && !Files.isReadable(turn.path()) && Files.exists(turn.path())) {
      return reject(turn, stamp, "user " + System.getProperty("user.name") + " may not read it");
    }
    Sighting offered = new Sighting(stamp, sighting.sinceNs(), true);
    if (!candidates.hold(turn, offered, nowNs + LONGEST_PAUSE_NS)) {
      return null;
    }
    refusals.forget(turn.path());
    return new InboxFile(name, turn.path(), stamp.size(), stamp.modified());
  }

  /** Returns how long to wait before the next look, or zero if the file is complete. */
  private long pauseNs(Turn turn, Stamp stamp, Lease lease, long unchangedNs) throws IOException {
    Evidence evidence = turn.evidence();
    // The kernel reports a close just before it counts the writer out, so look again soon at first.
    long backOffNs =
        evidence == Evidence.WRITTEN
            ? LONGEST_PAUSE_NS
            : Math.min(Math.max(unchangedNs, MILLISECOND_NS), LONGEST_PAUSE_NS);
    return switch (lease) {
      case WRITER -> backOffNs;
      case NO_WRITER -> {
        // A new name appears just before its creator counts as a writer, with the file still empty.
        boolean maybeOpening =
            stamp.size() == 0
                && evidence != Evidence.FINISHED
                && unchangedNs < SECOND_NS
                && stamp.changed().isAfter(Instant.now().minusSeconds(1));
        // A finished file that changes now raises an event, and its taker looks at it again.
        boolean changed = evidence != Evidence.FINISHED && !stamp.equals(Stamp.of(turn.path()));
        yield maybeOpening || changed ? backOffNs : 0;
      }
      case UNKNOWN -> {
        // A name that appears with content and is never written to is a hard link.
        if (evidence == Evidence.WRITTEN || (evidence == Evidence.CREATED && stamp.size() == 0)) {
          yield LONGEST_PAUSE_NS;
        }
        long unsettledNs = Math.max(0, settings.settlingTime().toNanos() - unchangedNs);
        yield evidence == Evidence.FINISHED ? 0 : Math.min(unsettledNs, LONGEST_PAUSE_NS);
      }
    };
  }

  private Lease lease(Path file) {
    return settings.leases() && root.local() ? Lease.probe(file) : Lease.UNKNOWN;
  }

  private @Nullable InboxFile reject(Turn turn, Stamp stamp, String reason) {
    report(turn.path(), stamp, reason);
    candidates.drop(turn);
    return null;
  }

  void report(Path path, @Nullable Stamp stamp, String reason) {
    if (refusals.add(path, stamp, reason)) {
      Path top = root.path();
      String exact = Utf8Paths.relativeName(top, path);
      String name = FileNames.printable(exact != null ? exact : top.relativize(path).toString());
      LOG.warn("Leaving {} in the inbox {}: {}", name, directory, reason);
      listener.refused(name, reason);
    }
  }

  Root root() {
    return root;
  }

  /** Follows the configured path again, which may lead somewhere else by now. */
  void relocate() throws IOException {
    root = findRoot(directory);
  }

  boolean isClosed() {
    return closed;
  }

  private static Root findRoot(Path directory) throws IOException {
    Path real = directory.toRealPath();
    return new Root(real, Lease.isLocal(real));
  }
}
