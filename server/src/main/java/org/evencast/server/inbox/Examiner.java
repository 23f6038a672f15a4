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
final class Examiner {
  static final String WRITTEN_IN_PLACE =
      "it was not renamed to a final name, as the channel's complete = \"rename\" demands";

  static final long LONGEST_PAUSE_NS = SECOND_NS;

  private static final Logger LOG = LoggerFactory.getLogger(WatchedInbox.class);

  private static final long STALLED_WRITER_NS = 3600 * SECOND_NS;

  private final WatchedInbox inbox;
  private final Candidates candidates;
  private final Path top;
  private final Completion completion;
  private final Set<Path> realDirectories = new HashSet<>();

  Examiner(WatchedInbox inbox) {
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
        Stamp stamp = freshStamp(path);
        if (stamp.kind() != Stamp.Kind.DIRECTORY && !inbox.refusals.stands(path, stamp)) {
          return judge(turn, stamp);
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
  private Stamp freshStamp(Path path) throws IOException {
    Stamp stamp = Stamp.of(path);
    if (completion.local() || stamp.kind() != Stamp.Kind.FILE) {
      return stamp;
    }
    Disk.of(path).revalidate(path);
    return Stamp.of(path);
  }

  private @Nullable InboxFile judge(Turn turn, Stamp stamp) throws IOException {
    Path path = turn.path();
    if (stamp.kind() != Stamp.Kind.FILE) {
      String kind =
          stamp.kind() == Stamp.Kind.LINK ? "a symbolic link" : "a pipe, socket or device";
      return reject(turn, stamp, "it is " + kind + ", and only regular files are sent");
    }
    String name = Utf8Paths.relativeName(top, path);
    if (name == null) {
      return reject(turn, stamp, "the name is not UTF-8");
    }
    if (completion.isLeftToALaterScan(name, stamp, inbox.uptime.timeOfDay())) {
      candidates.drop(turn);
      return null;
    }
    long nowNs = inbox.uptime.nowNs();
    Sighting earlier = turn.sighting();
    if (earlier != null && earlier.offered() && earlier.stamp().equals(stamp)) {
      candidates.hold(turn, earlier, nowNs + LONGEST_PAUSE_NS);
      return null;
    }
    boolean rests = earlier != null && stamp.hasRestedSince(earlier.stamp());
    Sighting sighting =
        new Sighting(stamp, earlier != null && rests ? earlier.sinceNs() : nowNs, false);
    noticeRewrite(turn, name, stamp, nowNs);
    long restedNs = restedNs(sighting, turn.evidence(), nowNs);
    long pauseNs = completion.restNs(name, stamp, turn.evidence()) - restedNs;
    // A lease makes a writer's open wait or fail, so none is taken while one may still come.
    Lease lease = pauseNs > 0 ? null : inbox.lease(path);
    if (lease != null) {
      pauseNs = pauseForWriterNs(turn, stamp, lease, restedNs);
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
    String refusal = refusal(turn, name, stamp, lease == Lease.UNKNOWN);
    return refusal != null ? reject(turn, stamp, refusal) : offer(turn, name, sighting, nowNs);
  }

  /** Only a local disk's times are by this host's clock. Elsewhere a rest must have been seen. */
  private long restedNs(Sighting sighting, Evidence evidence, long nowNs) {
    long unchangedNs =
        Math.max(
            nowNs - sighting.sinceNs(),
            completion.local() ? sighting.stamp().ageNs(inbox.uptime.timeOfDay()) : 0);
    return Math.min(unchangedNs, nowNs - evidence.atNs());
  }

  /** Returns how long to wait before the next look, or at most zero if no writer is at work. */
  private long pauseForWriterNs(Turn turn, Stamp stamp, Lease lease, long restedNs)
      throws IOException {
    Evidence evidence = turn.evidence();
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
            stamp.size() == 0 && !evidence.wasWritten() && !stamp.marked() && restedNs < SECOND_NS;
        yield maybeOpening || !Stamp.of(turn.path()).hasRestedSince(stamp) ? backOffNs : 0;
      }
      case UNKNOWN -> completion.restWithoutLeaseNs(stamp, evidence) - restedNs;
    };
  }

  private void noticeRewrite(Turn turn, String name, Stamp stamp, long nowNs) {
    Evidence evidence = turn.evidence();
    boolean inPlace =
        evidence.wasWritten() || !(completion.local() || evidence.wasRenamed() || stamp.marked());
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

  private @Nullable String refusal(Turn turn, String name, Stamp stamp, boolean unopened) {
    Path path = turn.path();
    if (completion.rules().complete() == Complete.RENAME && lacksRename(turn, name, stamp)) {
      return WRITTEN_IN_PLACE;
    }
    if (unopened && !Files.isReadable(path) && Files.exists(path)) {
      return "user " + System.getProperty("user.name") + " may not read it";
    }
    return FileNames.refusal(name);
  }

  /** A file that a scan has found gets the benefit of the doubt, while all others are known. */
  private boolean lacksRename(Turn turn, String name, Stamp stamp) {
    Evidence evidence = turn.evidence();
    if (stamp.marked()) {
      return false;
    }
    return Completion.looksUnfinished(name, stamp, evidence)
        || (!evidence.wasRenamed()
            && (evidence.wasWritten()
                || inbox.refusals.has(turn.path(), WRITTEN_IN_PLACE)
                || inbox.refusals.isFull()));
  }

  private @Nullable InboxFile offer(Turn turn, String name, Sighting sighting, long nowNs) {
    Stamp stamp = sighting.stamp();
    Sighting offered = new Sighting(stamp, sighting.sinceNs(), true);
    if (!candidates.hold(turn, offered, nowNs + LONGEST_PAUSE_NS)) {
      return null;
    }
    if (Completion.looksUnfinished(name, stamp, turn.evidence()) && inbox.warnings.allows(nowNs)) {
      Duration waited = completion.settings().slow().temporaryName();
      LOG.warn(
          "Sending {} from the inbox {}: it looks unfinished, but has not changed for {}. The"
              + " channel's ignore setting keeps such names back",
          FileNames.printable(name),
          inbox.directory(),
          Durations.format(waited));
    }
    return new InboxFile(name, turn.path(), stamp.size(), stamp.modified());
  }

  private @Nullable InboxFile reject(Turn turn, Stamp stamp, String reason) {
    inbox.report(turn.path(), stamp, reason);
    candidates.drop(turn);
    return null;
  }
}
