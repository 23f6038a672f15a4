package org.evencast.client.catchup;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import org.evencast.client.catchup.Download.Result;
import org.evencast.common.threads.Supervisor;

/**
 * A stream's downloads that are whole, and that {@code in-order} holds back. They outlast their
 * attempt, since what they wait for may need the next one. Confined to the planner.
 */
final class WaitingDownloads {
  private final Map<Long, Result> results = new HashMap<>();
  private final Executor planner;

  WaitingDownloads(Executor planner) {
    this.planner = planner;
  }

  void add(Download download) {
    results.put(download.object, Result.WAITING);
    Supervisor.follow(
        download
            .result()
            .thenAcceptAsync(
                result -> {
                  if (result == Result.MISMATCH || result == Result.BAD_FRAME) {
                    results.put(download.object, result);
                  } else {
                    results.remove(download.object);
                  }
                },
                planner));
  }

  /** For a new attempt: the objects that still wait, and those that have since proved false. */
  Map<Long, Result> take() {
    Map<Long, Result> all = new HashMap<>(results);
    results.values().removeIf(result -> result != Result.WAITING);
    return all;
  }
}
