package org.evencast.server.inbox;

import static org.evencast.server.inbox.CandidateExaminer.LONGEST_PAUSE_NS;
import static org.evencast.server.inbox.Uptime.SECOND_NS;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.evencast.common.files.Disk;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.Errno;
import org.evencast.common.files.FileNames;
import org.evencast.common.files.Lease;
import org.evencast.common.files.Utf8Paths;
import org.evencast.common.util.LogLimit;
import org.evencast.server.inbox.Candidates.Turn;
import org.evencast.server.settings.InboxRules;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One watched directory, as its consumer sees it. The consumer pulls complete files when it has
 * room, and for each one renames it away, {@link #refuse refuses} it or asks to {@link
 * #retryLater}. A file may be gone by then. Any thread may call.
 */
public final class WatchedInbox implements AutoCloseable {
  /** Why a file that was taken has to wait. */
  public static final String BEING_WRITTEN =
      "a program has it open for writing; it is sent once that closes it";

  private static final Logger LOG = LoggerFactory.getLogger(WatchedInbox.class);

  /** What fails is tried again each second, so an error that lasts is renewed sooner than this. */
  private static final long HINDRANCE_NS = 3 * SECOND_NS;

  private record Hindrance(String description, long atNs) {}

  /**
   * The directory behind the configured path at present.
   *
   * @param local whether events and leases see every writer
   */
  record Root(Path path, boolean local) {}

  final Candidates candidates = new Candidates(InboxWatcher.SMALLEST_SHARE);
  final Refusals refusals = new Refusals();
  final LogLimit warnings = new LogLimit(20, Duration.ofMinutes(1));
  final RecentTakes recentTakes;
  final Uptime uptime;
  final InboxListener listener;
  private final Path directory;
  private final WatchSettings settings;
  private final Runnable wakeWatcher;
  private volatile Root root;
  private volatile InboxRules rules;
  private volatile @Nullable Hindrance hindrance;
  private final AtomicBoolean reconfigured = new AtomicBoolean();
  private volatile boolean closed;

  WatchedInbox(Path directory, InboxRules rules, InboxListener listener, InboxWatcher watcher)
      throws IOException {
    this.directory = directory;
    this.rules = rules;
    this.listener = listener;
    settings = watcher.settings;
    recentTakes = watcher.recentTakes;
    uptime = watcher.uptime;
    wakeWatcher = watcher::wake;
    root = findRoot(directory);
  }

  /** Changes the rules, and has all that waits or was refused judged again. */
  public void configure(InboxRules wanted) {
    rules = wanted;
    refusals.reconsider();
    candidates.reconsider();
    reconfigured.set(true);
    wakeWatcher.run();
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
    CandidateExaminer examiner = new CandidateExaminer(this);
    while (files.size() < max && !closed) {
      Turn turn = candidates.next();
      if (turn == null) {
        break;
      }
      InboxFile file = examiner.examine(turn);
      if (file != null) {
        files.add(file);
      }
    }
    if (candidates.wantsScan()) {
      wakeWatcher.run();
    }
    return files;
  }

  /** The consumer has renamed the file away. */
  public void taken(InboxFile file) {
    refusals.forget(file.path());
    recentTakes.add(file.path(), uptime.nowNs());
  }

  /** Reports a file once that cannot be moved, and offers it again after each scan. */
  public void refuseForNow(InboxFile file, String reason) {
    candidates.forget(file.path());
    report(file.path(), null, reason);
  }

  /** Leaves the file where it is, reports it once, and does not offer it again until it changes. */
  public void refuse(InboxFile file, String reason) {
    FileVersion offered = candidates.takeBack(file.path(), uptime.nowNs() + LONGEST_PAUSE_NS);
    report(file.path(), offered, reason);
  }

  /** Offers the file again in a second or two; where there is no lease, once it has settled. */
  public void retryLater(InboxFile file) {
    candidates.takeBack(file.path(), uptime.nowNs() + LONGEST_PAUSE_NS);
  }

  /**
   * Whether a lease shows that a program has the file open for writing. It also works once the file
   * is renamed, so a consumer can catch a writer that came between the offer and the rename.
   */
  public boolean isBeingWritten(Path file) throws IOException {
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

  Lease lease(Path file) throws IOException {
    return settings.leases() && root.local() ? Disk.of(file).lease(file) : Lease.UNKNOWN;
  }

  CompletionPolicy completion() {
    return new CompletionPolicy(rules, settings, root.local());
  }

  InboxRules rules() {
    return rules;
  }

  boolean ignores(Path path) {
    InboxRules now = rules;
    return !now.ignore().isEmpty() && now.ignores(nameOf(path));
  }

  /** The relative name of a path in the inbox, as nearly as text can give it. */
  String nameOf(Path path) {
    Path top = root.path();
    String exact = Utf8Paths.relativeName(top, path);
    return exact != null ? exact : top.relativize(path).toString();
  }

  /** Reports an error, and returns whether to try again soon, as it is not the path's own fault. */
  boolean mayPass(Path path, IOException error) {
    String description = DiskErrors.describe(path, error);
    Errno errno = Errno.of(error);
    if (error instanceof AccessDeniedException
        || error instanceof NotDirectoryException
        || errno == Errno.NOT_A_DIRECTORY
        || errno == Errno.NAME_TOO_LONG) {
      report(path, null, description);
      return false;
    }
    hindrance = new Hindrance(description, uptime.nowNs());
    return true;
  }

  /** The error that keeps files out of sight at present, or null. */
  @Nullable String hindrance() {
    Hindrance last = hindrance;
    return last != null && uptime.nowNs() - last.atNs < HINDRANCE_NS ? last.description : null;
  }

  /** Whether {@link #configure} was called since the last time. */
  boolean takeReconfigured() {
    return reconfigured.getAndSet(false);
  }

  void wakeWatcher() {
    wakeWatcher.run();
  }

  void report(Path path, @Nullable FileVersion version, String reason) {
    if (refusals.add(path, version, reason)) {
      String name = FileNames.printable(nameOf(path));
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
    return new Root(real, Disk.of(real).isLocal(real));
  }
}
