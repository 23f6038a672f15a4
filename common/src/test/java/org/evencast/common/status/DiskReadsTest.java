package org.evencast.common.status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class DiskReadsTest {
  @Test
  void givesUpOnAReadThatHangsAndBeginsNoOtherUntilItEnds() {
    DiskReads disk = new DiskReads(Duration.ofMillis(50));
    CompletableFuture<String> thaw = new CompletableFuture<>();
    AtomicBoolean begun = new AtomicBoolean();

    assertThatThrownBy(() -> disk.read(thaw::join)).isInstanceOf(DiskReads.Overdue.class);
    assertThatThrownBy(() -> disk.read(() -> begun.getAndSet(true)))
        .isInstanceOf(DiskReads.Overdue.class);
    assertThat(begun).isFalse();

    thaw.complete("late");
    await()
        .atMost(Duration.ofSeconds(60))
        .ignoreException(DiskReads.Overdue.class)
        .until(() -> disk.read(() -> true));
  }
}
