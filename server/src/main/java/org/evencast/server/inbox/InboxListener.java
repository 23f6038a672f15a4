package org.evencast.server.inbox;

import org.jspecify.annotations.Nullable;

/** Hears about one inbox. Must return quickly, because all inboxes share a thread. */
@FunctionalInterface
public interface InboxListener {
  /** {@link WatchedInbox#poll} may have more to give. */
  void filesWaiting();

  /** Something stays in the inbox and will not be sent. This has been logged already. */
  default void refused(String printableName, String reason) {}

  /** Says why the inbox cannot be read, and null once it can. This has been logged already. */
  default void trouble(@Nullable String description) {}
}
