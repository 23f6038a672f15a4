package org.evencast.client.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.evencast.client.staging.ObjectKey;
import org.junit.jupiter.api.Test;

class ObjectQueuesTest {
  @Test
  void theNextStepMayBeginBeforeTheRestOfAnOverlappingOne() {
    Queue<Runnable> pool = new ArrayDeque<>();
    ObjectQueues queues = new ObjectQueues();
    ObjectKey key = new ObjectKey(1, 1);
    CompletableFuture<Integer> readyDuringRest = queues.overlap(key, pool::add, () -> pool::size);
    queues.run(key, pool::add, () -> {});
    assertThat(pool).hasSize(1);

    pool.remove().run();

    assertThat(readyDuringRest).isCompletedWithValue(1);
  }
}
