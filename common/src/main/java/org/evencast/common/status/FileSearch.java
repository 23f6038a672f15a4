package org.evencast.common.status;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One search of a daemon's files, newest first. It ends at a number of finds, or of milliseconds.
 */
public final class FileSearch {
  /** The database is read for no longer, whatever its size, since other requests are waiting. */
  public static final Duration TIME_LIMIT = Duration.ofMillis(500);

  private static final int MOST_FILES = 1000;

  /**
   * One file, or {@code count} files whose names never arrived.
   *
   * @param timeMs when it came to its state
   */
  public record File(
      String channel,
      @Nullable String name,
      long count,
      long size,
      String state,
      @Nullable String cause,
      long timeMs) {}

  /**
   * What was found.
   *
   * @param more whether further files match
   * @param timedOut whether older files were left unsearched
   */
  public record Result(List<File> files, boolean more, boolean timedOut) {}

  private final String text;
  private final String state;
  private final String channel;
  private final int limit;
  private final long startedNs = System.nanoTime();
  private final List<File> found = new ArrayList<>();
  private boolean timedOut;

  /** Takes "q", "state", "channel" and "limit" from the query. */
  public FileSearch(Query query, Collection<String> states) {
    text = query.text("q").toLowerCase(Locale.ROOT);
    state = query.choice("state", states);
    channel = query.text("channel");
    limit = query.number("limit", 100, MOST_FILES);
  }

  /** The state that is asked for, or an empty text for any. */
  public String state() {
    return state;
  }

  /** Keeps the file if it matches. */
  public void offer(File file) {
    if (found.size() <= limit
        && (state.isEmpty() || state.equals(file.state))
        && (channel.isEmpty() || channel.equals(file.channel))
        && requireNonNullElse(file.name, "").toLowerCase(Locale.ROOT).contains(text)) {
      found.add(file);
    }
  }

  /** Whether to go on. Ask only while there are older files. */
  public boolean wantsMore() {
    timedOut = found.size() <= limit && System.nanoTime() - startedNs > TIME_LIMIT.toNanos();
    return found.size() <= limit && !timedOut;
  }

  public Result result() {
    return new Result(found.stream().limit(limit).toList(), found.size() > limit, timedOut);
  }
}
