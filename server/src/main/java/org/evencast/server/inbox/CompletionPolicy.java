package org.evencast.server.inbox;

import static org.evencast.server.inbox.Uptime.MILLISECOND_NS;
import static org.evencast.server.inbox.Uptime.SECOND_NS;

import java.time.Instant;
import org.evencast.server.inbox.FileEvents.Arrival;
import org.evencast.server.settings.InboxRules;
import org.evencast.server.settings.InboxRules.Complete;

/**
 * Says how long a file must stay unchanged to count as complete. Does no I/O.
 *
 * @param local whether the inbox is on a disk of this host
 */
record CompletionPolicy(InboxRules rules, WatchSettings settings, boolean local) {
  /** Nothing short of a further event ends this wait. */
  static final long UNTIL_CLOSED = Long.MAX_VALUE;

  /** rclone looks at a file just after it has renamed it, and fails if it has gone. */
  private static final long LAST_LOOK_NS = 250 * MILLISECOND_NS;

  /** Another host's kernel may keep all that was written for 30 s, while the file looks empty. */
  private static final long CACHED_ELSEWHERE_NS = 60 * SECOND_NS;

  /** The rest that the file needs in any case. */
  long restNs(String name, FileVersion version, FileEvents evidence) {
    long quietNs = rules.quiet().toNanos();
    if (isMarked(version, evidence)) {
      return 0;
    }
    if (looksUnfinished(name, version, evidence)) {
      return Math.max(quietNs, settings.slow().temporaryName().toNanos());
    }
    if (rules.complete() != Complete.QUIET && isPlaced(version, evidence)) {
      return evidence.arrival() == Arrival.RENAMED_FROM_TEMPORARY ? LAST_LOOK_NS : 0;
    }
    return local || version.size() > 0 ? quietNs : Math.max(quietNs, CACHED_ELSEWHERE_NS);
  }

  /** The rest that it needs if no lease can show whether a program has it open. */
  long restWithoutLeaseNs(FileVersion version, FileEvents evidence) {
    if (rules.complete() == Complete.QUIET || isMarked(version, evidence)) {
      return 0;
    }
    boolean justOpened =
        evidence.arrival() == Arrival.CREATED
            && !evidence.wasWritten()
            && version.size() == 0
            && !version.linked();
    if (evidence.isOpen() || justOpened) {
      return UNTIL_CLOSED;
    }
    return evidence.wasRenamed() || evidence.wasWritten() ? 0 : settings.settlingTime().toNanos();
  }

  /**
   * Whether it has a temporary name, or is what an interrupted {@code rsync -a --partial} leaves:
   * that gives the piece its final name, and a time in the first second of 1970.
   */
  static boolean looksUnfinished(String name, FileVersion version, FileEvents evidence) {
    boolean cut =
        evidence.arrival() == Arrival.RENAMED_BY_RSYNC && version.modified().getEpochSecond() == 0;
    return !isMarked(version, evidence) && (cut || TemporaryNames.matches(name));
  }

  /**
   * Whether a temporary name has so long to wait that a later scan finds it in time. Until then it
   * takes no place among the candidates, where thousands of them would hold up the other files.
   */
  boolean isLeftToALaterScan(String name, FileVersion version, Instant now) {
    if (!local || version.marked() || !TemporaryNames.matches(name)) {
      return false;
    }
    WatchSettings.Slow slow = settings.slow();
    long ageNs = version.ageNs(now);
    return ageNs > 0
        && ageNs < slow.temporaryName().minus(slow.safetyScan().multipliedBy(2)).toNanos();
  }

  static boolean isMarked(FileVersion version, FileEvents evidence) {
    return version.marked() && !evidence.wasWritten();
  }

  /** Whether the name appeared with all of its content: by a rename, or as a hard link. */
  private static boolean isPlaced(FileVersion version, FileEvents evidence) {
    return !evidence.wasWritten()
        && (evidence.wasRenamed() || (evidence.arrival() == Arrival.CREATED && version.linked()));
  }
}
