package org.evencast.common.util;

/** Patterns in which {@code *} stands for any text and {@code ?} for one character. */
public final class Glob {
  private Glob() {}

  /** Takes time in proportion to the product of the two lengths, whatever the pattern. */
  public static boolean matches(String glob, String name) {
    int[] pattern = glob.codePoints().toArray();
    int[] text = name.codePoints().toArray();
    int p = 0;
    int star = -1;
    int starText = 0;
    for (int t = 0; t < text.length; ) {
      if (p < pattern.length && pattern[p] == '*') {
        star = p++;
        starText = t;
      } else if (p < pattern.length && (pattern[p] == '?' || pattern[p] == text[t])) {
        p++;
        t++;
      } else if (star >= 0) {
        p = star + 1;
        t = ++starText;
      } else {
        return false;
      }
    }
    while (p < pattern.length && pattern[p] == '*') {
      p++;
    }
    return p == pattern.length;
  }

  /** Whether a file's name matches, with or without its directories. */
  public static boolean matchesFile(String glob, String name) {
    int slash = name.lastIndexOf('/');
    return matches(glob, name) || (slash >= 0 && matches(glob, name.substring(slash + 1)));
  }
}
