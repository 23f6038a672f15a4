package org.evencast.client.catchup;

import java.util.ArrayDeque;
import java.util.Queue;

/** Limits how many jobs are under way; the others wait in order. Confined to one thread. */
final class Permits {
  private final Queue<Runnable> waiting = new ArrayDeque<>();
  private int free;

  Permits(int count) {
    free = count;
  }

  /** Starts the job now or when its turn comes. It calls {@link #giveBack} in a later task. */
  void take(Runnable job) {
    if (free > 0) {
      free--;
      job.run();
    } else {
      waiting.add(job);
    }
  }

  void giveBack() {
    Runnable next = waiting.poll();
    if (next == null) {
      free++;
    } else {
      next.run();
    }
  }
}
