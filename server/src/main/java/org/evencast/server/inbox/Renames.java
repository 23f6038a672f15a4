package org.evencast.server.inbox;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.evencast.common.files.FileNames;
import org.evencast.server.inbox.FileEvents.Arrival;

/** Pairs the two events of a rename by their cookie, where the old name tells of the producer. */
final class Renames {
  /** The second event follows at once, or never if the file has left the inboxes. */
  private static final int LIMIT = 256;

  private static final Pattern RSYNC = Pattern.compile("\\..+\\.[A-Za-z0-9]{6}");

  private final Map<Integer, Arrival> begun = new LinkedHashMap<>();

  void begin(int cookie, String oldName) {
    if (RSYNC.matcher(oldName).matches()) {
      begun.put(cookie, Arrival.RENAMED_BY_RSYNC);
    } else if (!FileNames.isLeftAlone(oldName) && TemporaryNames.matches(oldName)) {
      begun.put(cookie, Arrival.RENAMED_FROM_TEMPORARY);
    }
    if (begun.size() > LIMIT) {
      begun.remove(begun.keySet().iterator().next());
    }
  }

  Arrival end(int cookie) {
    return Objects.requireNonNullElse(begun.remove(cookie), Arrival.RENAMED);
  }
}
