package org.evencast.client.ledger;

import org.evencast.common.metrics.CounterKind;

/** What is counted for subscriptions with {@code duplicates}. */
public enum OneCopyCounter implements CounterKind {
  DUPLICATE_FILES("Files that were not published, because a copy had come before."),
  COVERED_FILES("Files that one feed failed to bring, and another brought."),
  DUPLICATES_FORGOTTEN("Names or versions forgotten before their time, for want of room.");

  private final String help;

  OneCopyCounter(String help) {
    this.help = help;
  }

  @Override
  public String help() {
    return help;
  }
}
