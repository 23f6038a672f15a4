package org.evencast.server.intake;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.Test;

class SideBySideTest {
  private final Deque<Runnable> pool = new ArrayDeque<>();
  private final List<String> handedOn = new ArrayList<>();
  private final SideBySide tasks = new SideBySide(pool::add, 2);

  @Test
  void aLaterTaskMayEndFirstAndIsHandedOnInItsTurn() {
    List.of("a", "b", "c").forEach(name -> tasks.execute(() -> name, handedOn::add));
    assertThat(pool).hasSize(2);

    pool.removeLast().run();
    assertThat(handedOn).isEmpty();
    pool.remove().run();
    assertThat(handedOn).containsExactly("a", "b");
    pool.remove().run();
    assertThat(handedOn).containsExactly("a", "b", "c");
  }

  @Test
  void handsOnNothingOnceClosed() {
    List.of("a", "b").forEach(name -> tasks.execute(() -> name, handedOn::add));
    pool.removeLast().run();

    assertThat(tasks.close()).isDone();
    pool.remove().run();
    assertThat(handedOn).isEmpty();
  }
}
