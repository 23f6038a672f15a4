package org.evencast.common.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;

/** Decides which words are the same, and which are probably slips for one another. */
public final class Spelling {
  private Spelling() {}

  /** One form for "min-rate", "min_rate", "minRate" and "MIN-RATE". */
  static String fold(String word) {
    return word.toLowerCase(Locale.ROOT).replaceAll("[-_ ]", "");
  }

  /** The candidate that is fewest keystrokes from the word, if it is near enough to be meant. */
  public static Optional<String> nearest(String word, Collection<String> candidates) {
    String folded = fold(word);
    return candidates.stream()
        .filter(candidate -> isSlip(word, candidate) || isShortFor(folded, fold(candidate)))
        .min(Comparator.comparingInt(candidate -> distance(folded, fold(candidate))));
  }

  /** Whether a slip or two of the fingers turns one word into the other. */
  static boolean isSlip(String written, String meant) {
    String a = fold(written);
    String b = fold(meant);
    int allowed = b.length() <= 5 ? 1 : 2;
    return Math.abs(a.length() - b.length()) <= allowed && distance(a, b) <= allowed;
  }

  private static boolean isShortFor(String a, String b) {
    return Math.min(a.length(), b.length()) >= 3 && (a.contains(b) || b.contains(a));
  }

  /** Edit distance, in which swapping two neighbouring letters counts once. */
  private static int distance(String a, String b) {
    int[][] cost = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        if (i == 0 || j == 0) {
          cost[i][j] = i + j;
          continue;
        }
        int replace = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        cost[i][j] = Math.min(replace, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
      }
    }
    return cost[a.length()][b.length()];
  }
}
