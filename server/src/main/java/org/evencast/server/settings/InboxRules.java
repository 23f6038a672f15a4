package org.evencast.server.settings;

import java.time.Duration;
import java.util.List;
import org.evencast.common.config.Section;
import org.evencast.common.util.Glob;

/**
 * What a channel takes from its inbox, and when.
 *
 * @param quiet how long a file that was written in place must stay unchanged
 * @param ignore patterns for names that are never sent
 * @param keepDirectories patterns for subdirectories that stay when they are empty
 */
public record InboxRules(
    Complete complete, Duration quiet, List<String> ignore, List<String> keepDirectories) {

  public static final InboxRules DEFAULT =
      new InboxRules(Complete.AUTO, Duration.ofSeconds(2), List.of(), List.of());

  /** What shows that a file is complete. */
  public enum Complete {
    /** A rename, or a rest after it was written in place. */
    AUTO,
    /** A rename alone. */
    RENAME,
    /** A rest alone, whatever the kernel reports. */
    QUIET
  }

  static InboxRules read(Section channel) {
    return new InboxRules(
        channel.choice("complete", DEFAULT.complete),
        channel.duration("quiet", DEFAULT.quiet, Duration.ZERO, Duration.ofDays(1)),
        channel.strings("ignore", DEFAULT.ignore),
        channel.strings("keep-directories", DEFAULT.keepDirectories));
  }

  /** Whether a pattern of {@code ignore} matches this relative name or a directory on its way. */
  public boolean ignores(String name) {
    return matches(ignore, name);
  }

  /** Whether a pattern of {@code keep-directories} matches this directory or one on its way. */
  public boolean keepsDirectory(String name) {
    return matches(keepDirectories, name);
  }

  /** A pattern with a slash starts at the inbox. Any other is about one part of the name. */
  private static boolean matches(List<String> patterns, String name) {
    for (String pattern : patterns) {
      boolean anchored = pattern.contains("/");
      String glob = anchored ? pattern.replaceAll("^\\.?/|/$", "") : pattern;
      for (int start = 0; start < name.length(); ) {
        int slash = name.indexOf('/', start);
        int end = slash < 0 ? name.length() : slash;
        if (Glob.matches(glob, name.substring(anchored ? 0 : start, end))) {
          return true;
        }
        start = end + 1;
      }
    }
    return false;
  }
}
