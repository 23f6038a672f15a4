package org.evencast.server.intake;

import org.evencast.server.inbox.InboxListener;
import org.evencast.server.queue.QueueCounter;
import org.jspecify.annotations.Nullable;

/** Passes on what an inbox tells its intake. */
final class InboxNews implements InboxListener {
  private final IntakeTurns turns;
  private final IntakeChannel channel;
  private volatile @Nullable String trouble;

  InboxNews(IntakeTurns turns, IntakeChannel channel) {
    this.turns = turns;
    this.channel = channel;
  }

  /** What is wrong with the inbox, or null. */
  @Nullable String trouble() {
    return trouble;
  }

  @Override
  public void filesWaiting() {
    turns.wake();
  }

  @Override
  public void refused(String printableName, String reason) {
    channel.counters().increment(QueueCounter.FILES_REFUSED);
  }

  @Override
  public void trouble(@Nullable String description) {
    trouble = description;
  }
}
