package org.evencast.client.order;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.wire.Status.ALL_NUMBERED;

import org.evencast.client.order.PublishOrder.Entry;
import org.evencast.common.util.Ranges;
import org.junit.jupiter.api.Test;

class PublishOrderTest {
  private final PublishOrder line = new PublishOrder();

  private Entry arrive(long object, long queuedUs, long nowNs) {
    Entry entry = line.described(object, queuedUs);
    line.completed(entry, nowNs);
    return entry;
  }

  @Test
  void waitsForAnEarlierObjectFromBeforeItHasANumberUntilItIsComplete() {
    Entry epilogue = arrive(0, 200, 0);
    line.numbered(1, 100);
    assertThat(line.takeReady()).isEmpty();
    line.numbered(2, ALL_NUMBERED);
    assertThat(line.takeReady()).isEmpty();
    Entry segment = line.described(1, 100);
    line.numbered(2, ALL_NUMBERED);
    assertThat(line.takeReady()).isEmpty();
    line.completed(segment, 1);
    assertThat(line.takeReady()).containsExactly(segment, epilogue);
  }

  @Test
  void doesNotWaitForWhatWasQueuedOrNumberedLater() {
    line.described(0, 300);
    Entry file = arrive(1, 200, 0);
    line.numbered(2, 400);
    line.numbered(9, ALL_NUMBERED);
    assertThat(line.takeReady()).containsExactly(file);
  }

  @Test
  void waitsForAnAbandonedObjectUntilTheLedgerGivesItUp() {
    Entry segment = line.described(0, 100);
    Entry epilogue = arrive(1, 200, 0);
    line.numbered(2, ALL_NUMBERED);
    line.ended(segment, false);
    line.awaited(Ranges.of(0, Long.MAX_VALUE));
    assertThat(line.takeReady()).isEmpty();
    assertThat(line.waitsForUnknown()).isTrue();
    line.awaited(Ranges.of(1, Long.MAX_VALUE));
    assertThat(line.takeReady()).containsExactly(epilogue);
  }

  @Test
  void anObjectWhoseTimeIsUpTakesTheEarlierOnesWithIt() {
    Entry second = arrive(1, 200, 0);
    Entry first = arrive(2, 100, 8);
    Entry third = arrive(3, 300, 9);
    assertThat(line.takeOverdue(10, 9)).isEmpty();
    assertThat(line.takeOverdue(10, 10)).containsExactly(first, second);
    assertThat(line.takeOverdue(10, 19)).containsExactly(third);
  }
}
