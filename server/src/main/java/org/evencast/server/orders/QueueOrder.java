package org.evencast.server.orders;

import java.util.List;
import java.util.Locale;
import org.evencast.common.util.Glob;

/**
 * What an operator wants of one channel's queue.
 *
 * @param patterns for names, with or without their directories
 */
public record QueueOrder(Action action, String channel, List<String> patterns) {
  public static final int MOST_PATTERNS = 1000;
  private static final int LONGEST_PATTERN = 1024;

  /** What is to be done. */
  public enum Action {
    WITHDRAW,
    EXPEDITE,
    RESEND,
    PAUSE,
    RESUME;

    public String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * What came of it.
   *
   * @param files how many it was carried out for
   * @param complete false if it could not be for some, or a pattern matches nothing
   * @param message says both, in sentences
   */
  public record Outcome(long files, boolean complete, String message) {}

  public QueueOrder {
    patterns = List.copyOf(patterns);
    boolean needsPatterns = action != Action.PAUSE && action != Action.RESUME;
    if ((needsPatterns && patterns.isEmpty())
        || patterns.size() > MOST_PATTERNS
        || patterns.stream().anyMatch(pattern -> pattern.length() > LONGEST_PATTERN)) {
      throw new IllegalArgumentException(
          "an order takes 1 to %d patterns, of at most %d characters each"
              .formatted(MOST_PATTERNS, LONGEST_PATTERN));
    }
  }

  boolean matches(String name) {
    return patterns.stream().anyMatch(pattern -> Glob.matchesFile(pattern, name));
  }
}
