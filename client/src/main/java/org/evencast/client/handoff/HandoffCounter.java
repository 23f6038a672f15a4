package org.evencast.client.handoff;

import org.evencast.common.metrics.CounterKind;

/** What is counted after delivery. */
public enum HandoffCounter implements CounterKind {
  ON_FILE_RUNS("On-file commands that have ended."),
  ON_FILE_FAILURES("On-file commands that exited with an error or ran out of time."),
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
