package org.evencast.server.inbox;

import java.util.Locale;
import java.util.Set;

/** The endings that well-known programs give a file, or a directory, until it is complete. */
public final class TemporaryNames {
  private static final Set<String> ENDINGS =
      Set.of(
          "part",
          "partial",
          "filepart",
          "tmp",
          "temp",
          "download",
          "crdownload",
          "opdownload",
          "incomplete",
          "inprogress",
          "in-progress",
          "uploading",
          "writing",
          "_copying_",
          "!qb",
          "!ut");

  private TemporaryNames() {}

  /** Whether any part of a relative name has such an ending, in any letter case. */
  public static boolean matches(String name) {
    for (int end = name.length(); end > 0; ) {
      int slash = name.lastIndexOf('/', end - 1);
      int dot = name.lastIndexOf('.', end - 1);
      if (dot > slash && ENDINGS.contains(name.substring(dot + 1, end).toLowerCase(Locale.ROOT))) {
        return true;
      }
      end = slash;
    }
    return false;
  }
}
