package org.evencast.server.inbox;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.evencast.common.files.Disk;
import org.jspecify.annotations.Nullable;

/**
 * Removes the empty directories that full scans come across, if no producer is likely to miss them.
 * Confined to the watcher.
 *
 * <p>Nothing tells whether a producer will write to a directory again without making it first, and
 * a few directories cost nothing. So only names that come in endless series go: dates, and other
 * numbers once there is a crowd of them. "bulletins" and "Band13" stay.
 */
final class EmptyDirectorySweeper {
  private static final int CROWD = 1000;

  /** The waits, as multiples of the shortest, which is a minute. */
  private static final int CROWDED_WAIT = 10;

  private static final int LONG_WAIT = 24 * 60;

  private static final String YEAR = "(?<!\\d)(?:19[7-9]|20\\d)\\d";

  /** A year and more, as in 2025/01, 20250125 or 2025025. Alone, 2015 may be a time of day. */
  private static final Pattern DATED = Pattern.compile(YEAR + "(?:\\D\\d|[0-3]\\d)");

  private static final Pattern ENDS_IN_YEAR = Pattern.compile(YEAR + "$");
  private static final Pattern NUMBERED = Pattern.compile("(?:\\D*+\\d){3}");

  /**
   * An empty directory.
   *
   * @param version from before the scan removed anything in it
   * @param born null if that is unknown
   * @param swept whether the scan has just removed the last directory in it
   */
  record Empty(Path path, String name, FileVersion version, @Nullable Instant born, boolean swept) {
    /** Whether anything was ever put into it. If not, its producer has yet to begin. */
    boolean wasUsed() {
      return born != null && !born.equals(version.modified());
    }
  }

  /** Counts one kind of empty directory. It is a crowd if this scan or the last found too many. */
  private static final class Tally {
    int last;
    int current;

    boolean isCrowdWithOneMore() {
      return Math.max(last, ++current) > CROWD;
    }

    void restart() {
      last = current;
      current = 0;
    }
  }

  private final Uptime uptime;
  private final long shortestWaitNs;
  private final Tally dated = new Tally();
  private final Tally numbered = new Tally();
  private Pattern presentDates;
  private long activeNs;
  private boolean sweptWhileStill;

  EmptyDirectorySweeper(Uptime uptime, WatchSettings settings) {
    this.uptime = uptime;
    activeNs = uptime.nowNs();
    presentDates = presentDates();
    shortestWaitNs = settings.slow().emptyDirectory().toNanos();
  }

  /** A producer is at work somewhere in the inbox. */
  void noteActivity(long nowNs) {
    activeNs = nowNs;
    sweptWhileStill = false;
  }

  /** Whether the inbox has become still since the last full scan. */
  boolean wantsScan(long nowNs) {
    return !sweptWhileStill && isStill(nowNs);
  }

  void beginFullScan(long nowNs) {
    sweptWhileStill = isStill(nowNs);
    dated.restart();
    numbered.restart();
    presentDates = presentDates();
  }

  /**
   * Returns whether the directory was removed.
   *
   * @param watched whether events tell of all that producers do in the inbox
   */
  boolean sweep(Empty directory, boolean watched) throws IOException {
    String name = directory.name();
    boolean crowded;
    if (DATED.matcher(name).find() || (directory.swept() && ENDS_IN_YEAR.matcher(name).find())) {
      crowded = dated.isCrowdWithOneMore();
    } else if (NUMBERED.matcher(name).lookingAt() && numbered.isCrowdWithOneMore()) {
      crowded = true;
    } else {
      return false;
    }
    if (isPresent(name, crowded)
        || directory.version().ageNs(uptime.timeOfDay())
            < shortestWaitNs * waitFactor(directory, watched, crowded)) {
      return false;
    }
    Path path = directory.path();
    return (directory.swept() || FileVersion.of(path).equals(directory.version()))
        && path.toRealPath().equals(path)
        && Disk.of(path).removeEmptyDirectory(path);
  }

  /** rsync and rclone come back to all their directories at the end of a run, to set the times. */
  private int waitFactor(Empty directory, boolean watched, boolean crowded) {
    if (!directory.swept() && !directory.wasUsed()) {
      return LONG_WAIT;
    }
    if (directory.swept() || (watched && isStill(uptime.nowNs()))) {
      return 1;
    }
    return crowded ? CROWDED_WAIT : LONG_WAIT;
  }

  /**
   * Whether no producer has been at work lately. It waits 5% longer than a directory must, so that
   * the one which changed last is old enough too.
   */
  private boolean isStill(long nowNs) {
    return nowNs - activeNs > shortestWaitNs + shortestWaitNs / 20;
  }

  /**
   * Whether a directory is named for the present day or one of its hours. A producer makes such a
   * directory only once, so it must stay. Where there are too many, those for minutes and less are
   * not spared.
   */
  private boolean isPresent(String name, boolean crowded) {
    Matcher date = presentDates.matcher(name);
    return date.find()
        && (!crowded || name.substring(date.end()).chars().filter(Character::isDigit).count() <= 2);
  }

  /** Matches the day, month or year that it is in some time zone. */
  private Pattern presentDates() {
    LocalDate today = LocalDate.ofInstant(uptime.timeOfDay(), ZoneOffset.UTC);
    return Pattern.compile(
        Stream.of(today.minusDays(1), today, today.plusDays(1))
            .map(EmptyDirectorySweeper::spellings)
            .collect(Collectors.joining("|")));
  }

  private static String spellings(LocalDate day) {
    String nothingFiner = "(?!\\D?\\d)";
    String inMonth = "(?:" + nothingFiner + "|" + field(day.getDayOfMonth()) + ")";
    return String.format(
        Locale.ROOT,
        "(?<!\\d)%d(?:%s|%s%s|\\D?%03d)",
        day.getYear(),
        nothingFiner,
        field(day.getMonthValue()),
        inMonth,
        day.getDayOfYear());
  }

  /** A month or day, with or without a separator and a leading zero. */
  private static String field(int value) {
    return String.format(Locale.ROOT, "\\D?(?:%02d|%d(?!\\d))", value, value);
  }
}
