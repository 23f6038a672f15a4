package org.evencast.client.handoff;

/** What an operator may have done with files in the outbox. */
public enum OutboxAction {
  /** Tries files that have failed again, and at once. */
  RETRY,
  /** Gives up files that nothing will try again. Retention leaves them alone for good. */
  FORGET;

  /** Whether it concerns a file in this state, given whether its target has left the settings. */
  public boolean concerns(String state, boolean removed) {
    return switch (this) {
      case RETRY -> !removed && (state.equals("failed") || state.equals("retrying"));
      case FORGET -> removed || state.equals("failed");
    };
  }
}
