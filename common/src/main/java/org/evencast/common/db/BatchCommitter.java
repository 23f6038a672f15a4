package org.evencast.common.db;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of a {@link Database} that depends on where it is. One thread uses it at a time. */
interface BatchCommitter {
  /**
   * Completes or fails the jobs in order, and removes each from the list. If the database will not
   * take them for now, the rest stay in it, to be tried again after {@link #nextPause}.
   */
  void commit(List<PendingWork<?>> batch);

  Duration nextPause();

  /** Any thread may ask. */
  @Nullable String trouble();

  /** Any thread may call. */
  void stopRetrying();

  void close();
}
