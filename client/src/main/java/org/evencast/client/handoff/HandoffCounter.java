package org.evencast.client.handoff;

import org.evencast.common.metrics.CounterKind;

/** What is counted after delivery. */
public enum HandoffCounter implements CounterKind {
  ON_FILE_RUNS("On-file commands that have ended."),
  ON_FILE_FAILURES("On-file commands that exited with an error or ran out of time."),
  FORWARDED_FILES("Uploads and announcements that have succeeded."),
  FORWARD_FAILURES("Tries of an upload or an announcement that have failed."),
  FORWARDS_SUPERSEDED(
      "Uploads and announcements left out because a later version had the file's place."),
  OUTBOX_OVERFLOWS("Files that a target does not get because it was owed outbox-limit of them."),
  RETENTION_REMOVALS("Delivered files that retention has removed.");

  private final String help;

  HandoffCounter(String help) {
    this.help = help;
  }

  @Override
  public String help() {
    return help;
  }
}
