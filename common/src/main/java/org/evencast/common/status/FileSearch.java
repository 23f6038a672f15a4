package org.evencast.common.status;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One search of a daemon's files, newest first. It ends at a number of milliseconds, or at a number
 * of finds if the files are offered in their order.
 */
public final class FileSearch {
  /** The database is read for no longer, whatever its size, since other requests are waiting. */
  public static final Duration TIME_LIMIT = Duration.ofMillis(500);

  private static final int MOST_FILES = 1000;

  /**
   * When the first and the last of some files were sent, by the server's clock.
   *
   * @param estimated false if these are the files' own queue times
   */
  public record Sent(long firstMs, long lastMs, boolean estimated) {
    /** The span that covers both. */
    public Sent and(@Nullable Sent other) {
      return other == null
          ? this
          : new Sent(
              Math.min(firstMs, other.firstMs),
              Math.max(lastMs, other.lastMs),
              estimated || other.estimated);
    }
  }

  /**
   * One file, or {@code count} files whose names never arrived.
   *
   * @param timeMs when it came to its state
   * @param sent null in the server's own list, and for a file that has not left the server
   */
  public record File(
      String channel,
      @Nullable String name,
      long count,
      long size,
      String state,
      @Nullable String cause,
      long timeMs,
      @Nullable Sent sent) {
    private long orderMs() {
      return sent == null ? timeMs : sent.lastMs;
    }
  }

  /**
   * What was found.
   *
   * @param more whether further files match
   * @param timedOut whether older files were left unsearched
   * @param matches how many of the searched files match; null if the search ended at its limit of
   *     finds
   * @param sent when those were sent, where that is known
   */
  public record Result(
      List<File> files,
      boolean more,
      boolean timedOut,
      @Nullable Long matches,
      @Nullable Sent sent) {}

  private final String text;
  private final String state;
  private final String channel;
  private final int limit;

  private final long startedNs = System.nanoTime();

  /** Holds one more than the limit, which shows that there are more. */
  private final List<File> found = new ArrayList<>();

  private boolean sorts;
  private long matches;
  private @Nullable Sent sent;
  private boolean timedOut;

  /** Takes "q", "state", "channel" and "limit" from the query. */
  public FileSearch(Query query, Collection<String> states) {
    text = query.text("q").toLowerCase(Locale.ROOT);
    state = query.choice("state", states);
    channel = query.text("channel");
    limit = query.number("limit", 100, MOST_FILES);
  }

  /**
   * Says that files will be offered in any order. All are then counted, and those sent last kept.
   */
  public void sortBySendTime() {
    sorts = true;
  }

  public boolean sortsBySendTime() {
    return sorts;
  }

  /** The state that is asked for, or an empty text for any. */
  public String state() {
    return state;
  }

  /** The channel that is asked for, or an empty text for any. */
  public String channel() {
    return channel;
  }

  /** What a name must contain, in lower case. */
  public String text() {
    return text;
  }

  /** Counts the file if it matches, and keeps it if it is among the newest. */
  public void offer(File file) {
    if ((state.isEmpty() || state.equals(file.state))
        && (channel.isEmpty() || channel.equals(file.channel))
        && requireNonNullElse(file.name, "").toLowerCase(Locale.ROOT).contains(text)) {
      count(file.count, file.sent);
      int at = found.size();
      while (sorts && at > 0 && found.get(at - 1).orderMs() < file.orderMs()) {
        at--;
      }
      found.add(at, file);
      if (found.size() > limit + 1) {
        found.remove(limit + 1);
      }
    }
  }

  /** A file that was sent no later than this cannot be listed, so it need only be counted. */
  public long listsAfterMs() {
    return sorts && found.size() > limit ? found.get(limit).orderMs() : Long.MIN_VALUE;
  }

  /** Counts files that match, in place of offering them. */
  public void count(long files, @Nullable Sent when) {
    matches += files;
    sent = when == null ? sent : when.and(sent);
  }

  /** Whether to go on. Ask only while there are older files. */
  public boolean wantsMore() {
    timedOut = !isFull() && System.nanoTime() - startedNs > TIME_LIMIT.toNanos();
    return !isFull() && !timedOut;
  }

  public Result result() {
    List<File> listed = found.stream().limit(limit).toList();
    return isFull()
        ? new Result(listed, true, timedOut, null, null)
        : new Result(listed, found.size() > limit, timedOut, matches, sent);
  }

  private boolean isFull() {
    return !sorts && found.size() > limit;
  }
}
