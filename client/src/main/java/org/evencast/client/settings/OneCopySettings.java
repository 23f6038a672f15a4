package org.evencast.client.settings;

import java.time.Duration;
import org.evencast.common.config.Section;
import org.evencast.common.units.Durations;
import org.jspecify.annotations.Nullable;

/**
 * A subscription's wish to get one copy of what several feeds send.
 *
 * @param memory how long a name and its hash are remembered
 * @param lossWait how long a file that one feed has given up waits for another, before it is lost
 */
public record OneCopySettings(Duration memory, Duration lossWait) {
  private static final String MEMORY = "duplicates";
  private static final String LOSS_WAIT = "duplicates-wait";

  /** Long enough for the third showing of a file list, which may be the one to name a loss. */
  private static final Duration USUAL_WAIT = Duration.ofMinutes(1);

  /** Null if the table does not ask for it. */
  static @Nullable OneCopySettings read(Section section) {
    if (!section.has(MEMORY)) {
      if (section.has(LOSS_WAIT)) {
        throw section.error(LOSS_WAIT, "this needs duplicates, such as duplicates = \"1 h\"");
      }
      return null;
    }
    Duration memory =
        section.duration(MEMORY, Duration.ZERO, Duration.ofSeconds(1), Duration.ofDays(365));
    Duration usual = memory.compareTo(USUAL_WAIT) < 0 ? memory : USUAL_WAIT;
    return new OneCopySettings(memory, section.duration(LOSS_WAIT, usual, Duration.ZERO, memory));
  }

  String summary() {
    return "one copy: duplicates are dropped for %s, and a loss waits %s for another feed"
        .formatted(Durations.format(memory), Durations.format(lossWait));
  }
}
