package org.evencast.server.queue;

import org.evencast.common.metrics.CounterKind;

/** What becomes of each channel's files. The packets are counted by {@link ServerCounter}. */
public enum QueueCounter implements CounterKind {
  FILES_QUEUED("Files taken from the inbox and recorded."),
  FILES_SENT("Files whose first pass is over."),
  FILES_EXPIRED("Files that were queued for longer than max-age, of which only the name is sent."),
  FILES_WITHDRAWN("Files that an operator has taken out of the queue."),
  FILES_RESENT("Files that an operator has had queued again from the store."),
  FILES_UNREADABLE("Files that could not be read from the store."),
  FILES_REFUSED("Files left in the inbox because they cannot be sent."),
  FILES_DUPLICATE("Files that were dropped, since the same name and content were queued before."),
  DUPLICATES_FORGOTTEN("Names that the memory of duplicates gave up early, at its limit."),
  BYTES_SAVED("By how many bytes compression has shrunk what was queued."),
  OBJECTS_SENT("Single files and bundles whose first pass is over."),
  OBJECTS_REPEATED("Further passes that are over.");

  private final String help;

  QueueCounter(String help) {
    this.help = help;
  }

  @Override
  public String help() {
    return help;
  }
}
