package org.evencast.server.inbox;

import static org.evencast.server.inbox.Uptime.MILLISECOND_NS;
import static org.evencast.server.inbox.Uptime.SECOND_NS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.evencast.common.files.Disk;
import org.evencast.common.files.FileNames;
import org.evencast.common.files.Lease;
import org.evencast.common.files.Utf8Paths;
import org.evencast.common.units.Durations;
import org.evencast.server.inbox.Candidates.Sighting;
import org.evencast.server.inbox.Candidates.Turn;
import org.evencast.server.settings.InboxRules.Complete;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks at candidates during one poll, and offers, holds, refuses or drops each. */
final class CandidateExaminer {
  static final String WRITTEN_IN_PLACE =
      "it was not renamed to a final name, as the channel's complete = \"rename\" demands";

  static final long LONGEST_PAUSE_NS = SECOND_NS;

  private static final Logger LOG = LoggerFactory.getLogger(WatchedInbox.class);

  private static final long STALLED_WRITER_NS = 3600 * SECOND_NS;

  private final WatchedInbox inbox;
  private final Candidates candidates;
  private final Path top;
  private final CompletionPolicy completion;
  private final Set<Path> realDirectories = new HashSet<>();

  CandidateExaminer(WatchedInbox inbox) {
    this.inbox = inbox;
    candidates = inbox.candidates;
    top = inbox.root().path();
    completion = inbox.completion();
  }

  /** Returns the file if it is complete. */
  @Nullable InboxFile examine(Turn turn) {
    Path path = turn.path();
    try {
      if (path.startsWith(top) && isReal(path.getParent()) && !inbox.ignores(path)) {
        FileVersion version = freshVersion(path);
        if (version.kind() != FileVersion.Kind.DIRECTORY && !inbox.refusals.stands(path, version)) {
          return judge(turn, version);
        }
      }
    } catch (NoSuchFileException gone) {
      inbox.refusals.forget(path);
    } catch (IOException e) {
      if (inbox.mayPass(path, e)) {
        candidates.postpone(turn, inbox.uptime.nowNs() + LONGEST_PAUSE_NS);
        return null;
      }
    }
    candidates.drop(turn);
    return null;
  }

  /** A directory on the way may have been swapped for a link since the name was noticed. */
  private boolean isReal(@Nullable Path directory) throws IOException {
    return directory != null
        && (realDirectories.contains(directory)
            || (directory.toRealPath().equals(directory) && realDirectories.add(directory)));
  }

  /** An NFS client answers from its cache for up to a minute, but asks its server at an open. */
  private FileVersion freshVersion(Path path) throws IOException {
    FileVersion version = FileVersion.of(path);
    if (completion.local() || version.kind() != FileVersion.Kind.FILE) {
      return version;
    }
    Disk.of(path).revalidate(path);
    return FileVersion.of(path);
  }

  private @Nullable InboxFile judge(Turn turn, FileVersion version) throws IOException {
    Path path = turn.path();
    if (version.kind() != FileVersion.Kind.FILE) {
      String kind =
          version.kind() == FileVersion.Kind.LINK ? "a symbolic link" : "a pipe, socket or device";
      return reject(turn, version, "it is " + kind + ", and only regular files are sent");
    }
    String name = Utf8Paths.relativeName(top, path);
    if (name == null) {
      return reject(turn, version, "the name is not UTF-8");
    }
    if (completion.isLeftToALaterScan(name, version, inbox.uptime.timeOfDay())) {
      candidates.drop(turn);
      return null;
    }
    long nowNs = inbox.uptime.nowNs();
    Sighting earlier = turn.sighting();
    if (earlier != null && earlier.offered() && earlier.version().equals(version)) {
      candidates.hold(turn, earlier, nowNs + LONGEST_PAUSE_NS);
      return null;
    }
    boolean rests = earlier != null && version.hasRestedSince(earlier.version());
    Sighting sighting =
        new Sighting(version, earlier != null && rests ? earlier.sinceNs() : nowNs, false);
    noticeRewrite(turn, name, version, nowNs);
    long restedNs = restedNs(sighting, turn.evidence(), nowNs);
    long pauseNs = completion.restNs(name, version, turn.evidence()) - restedNs;
    // A lease makes a writer's open wait or fail, so none is taken while one may still come.
    Lease lease = pauseNs > 0 ? null : inbox.lease(path);
    if (lease != null) {
      pauseNs = pauseForWriterNs(turn, version, lease, restedNs);
    }
    if (pauseNs > 0) {
      if (lease != null && restedNs > STALLED_WRITER_NS && nowNs - sighting.sinceNs() > SECOND_NS) {
        inbox.report(path, null, "its writer has neither changed nor closed it for an hour");
      }
      long dueNs = nowNs + Math.min(pauseNs, LONGEST_PAUSE_NS);
      if (candidates.hold(turn, sighting, dueNs) && pauseNs < LONGEST_PAUSE_NS) {
        inbox.wakeWatcher();
      }
      return null;
    }
    String refusal = refusal(turn, name, version, lease == Lease.UNKNOWN);
    return refusal != null ? reject(turn, version, refusal) : offer(turn, name, sighting, nowNs);
  }

  /** Only a local disk's times are by this host's clock. Elsewhere a rest must have been seen. */
  private long restedNs(Sighting sighting, FileEvents evidence, long nowNs) {
    FileVersion version = sighting.version();
    boolean isDated = completion.local() && inbox.uptime.vouchesFor(version.changed());
    long unchangedNs =
        Math.max(nowNs - sighting.sinceNs(), isDated ? version.ageNs(inbox.uptime.timeOfDay()) : 0);
    return Math.min(unchangedNs, nowNs - evidence.atNs());
  }

  /** Returns how long to wait before the next look, or at most zero if no writer is at work. */
  private long pauseForWriterNs(Turn turn, FileVersion version, Lease lease, long restedNs)
      throws IOException {
    FileEvents evidence = turn.evidence();
    // The kernel reports a close just before it counts the writer out, so look again soon at first.
    long backOffNs = evidence.isOpen() ? LONGEST_PAUSE_NS : Math.max(restedNs, MILLISECOND_NS);
    return switch (lease) {
      case WRITER -> backOffNs;
      case NO_WRITER -> {
        if (evidence.wasRenamed() && !evidence.wasWritten()) {
          yield 0; // If it changes now, that raises an event, and its taker looks at it again.
        }
        // A new name appears just before its creator counts as a writer, with the file still empty.
        boolean maybeOpening =
            version.size() == 0
                && !evidence.wasWritten()
                && !version.marked()
                && restedNs < SECOND_NS;
        yield maybeOpening || !FileVersion.of(turn.path()).hasRestedSince(version) ? backOffNs : 0;
      }
      case UNKNOWN -> completion.restWithoutLeaseNs(version, evidence) - restedNs;
    };
  }

  private void noticeRewrite(Turn turn, String name, FileVersion version, long nowNs) {
    FileEvents evidence = turn.evidence();
    boolean inPlace =
        evidence.wasWritten() || !(completion.local() || evidence.wasRenamed() || version.marked());
    if (inPlace && completion.rules().complete() != Complete.RENAME) {
      Duration gap = inbox.recentTakes.firstReturn(turn.path(), nowNs);
      if (gap != null && inbox.warnings.allows(nowNs)) {
        LOG.warn(
            "{} was written again {} after it was taken from the inbox {}, so stations may get it"
                + " in pieces. Raise the channel's quiet, which is {}, above its producer's longest"
                + " pause; if that appends after a rename, set complete = \"quiet\" too",
            FileNames.printable(name),
            Durations.format(gap),
            inbox.directory(),
            Durations.format(completion.rules().quiet()));
      }
    }
  }

  private @Nullable String refusal(Turn turn, String name, FileVersion version, boolean unopened) {
    Path path = turn.path();
    if (completion.rules().complete() == Complete.RENAME && lacksRename(turn, name, version)) {
      return WRITTEN_IN_PLACE;
    }
    if (unopened && !Files.isReadable(path) && Files.exists(path)) {
      return "user " + System.getProperty("user.name") + " may not read it";
    }
    return FileNames.refusal(name);
  }

  /** A file that a scan has found gets the benefit of the doubt, while all others are known. */
  private boolean lacksRename(Turn turn, String name, FileVersion version) {
    FileEvents evidence = turn.evidence();
    if (version.marked()) {
      return false;
    }
    return CompletionPolicy.looksUnfinished(name, version, evidence)
        || (!evidence.wasRenamed()
            && (evidence.wasWritten()
                || inbox.refusals.has(turn.path(), WRITTEN_IN_PLACE)
                || inbox.refusals.isFull()));
  }

  private @Nullable InboxFile offer(Turn turn, String name, Sighting sighting, long nowNs) {
    FileVersion version = sighting.version();
    Sighting offered = new Sighting(version, sighting.sinceNs(), true);
    if (!candidates.hold(turn, offered, nowNs + LONGEST_PAUSE_NS)) {
      return null;
    }
    if (CompletionPolicy.looksUnfinished(name, version, turn.evidence())
        && inbox.warnings.allows(nowNs)) {
      Duration waited = completion.settings().slow().temporaryName();
      LOG.warn(
          "Sending {} from the inbox {}: it looks unfinished, but has not changed for {}. The"
              + " channel's ignore setting keeps such names back",
          FileNames.printable(name),
          inbox.directory(),
          Durations.format(waited));
    }
    return new InboxFile(name, turn.path(), version.size(), version.modified());
  }

  private @Nullable InboxFile reject(Turn turn, FileVersion version, String reason) {
    inbox.report(turn.path(), version, reason);
    candidates.drop(turn);
    return null;
  }
}
