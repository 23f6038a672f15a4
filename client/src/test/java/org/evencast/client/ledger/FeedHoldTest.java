package org.evencast.client.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FeedHoldTest {
  @TempDir Path directory;

  @Test
  void pruningPassesOverUncopiedDeliveriesAlsoAfterARestart() throws IOException {
    try (LedgerFixture fixture = new LedgerFixture(directory, LedgerFixture.SMALLEST)) {
      fixture.heldAfter = 0;
      fixture.restart();
      deliver(fixture, 20);
      filter(fixture, 3000);
      fixture.restart();
      filter(fixture, 1000);

      assertThat(fixture.rows()).hasSizeLessThan(4000);
      assertThat(deliveredRows(fixture)).isEqualTo(20);

      fixture.ledger.feedHold().moveTo(15);
      filter(fixture, 1000);

      assertThat(deliveredRows(fixture)).isEqualTo(5);
      assertThat(fixture.count(FileState.DELIVERED)).isEqualTo(20);
    }
  }

  @Test
  void thePublisherWaitsWhileTheOutboxIsFarBehind() throws IOException {
    try (LedgerFixture fixture = new LedgerFixture(directory, LedgerFixture.SMALLEST)) {
      int most = fixture.ledger.batchFiles() / 2;
      fixture.ledger.feedHold().moveTo(0);
      deliver(fixture, most);
      assertThat(fixture.ledger.whenRoomForDeliveries()).isDone();

      deliver(fixture, 2);
      CompletableFuture<?> room = fixture.ledger.whenRoomForDeliveries();
      fixture.ledger.flush().join();
      fixture.ledger.feedHold().moveTo(1);
      assertThat(room).isNotDone();

      fixture.ledger.feedHold().moveTo(2);
      assertThat(room).isDone();
    }
  }

  private void deliver(LedgerFixture fixture, int files) {
    for (int i = 0; i < files; i++) {
      fixture.deliver(fixture.sent.send(1));
    }
  }

  private void filter(LedgerFixture fixture, int files) {
    for (int left = files; left > 0; left -= 20) {
      int object = fixture.sent.send(20);
      List<Arrival> arrivals =
          fixture.sent.arrivals(object).stream()
              .map(file -> Arrival.filtered(file.name(), 1, file.queuedUs(), CauseTexts.FILTERED))
              .toList();
      fixture.stream.intend(fixture.sent.description(object), 0, arrivals).join();
    }
  }

  private static long deliveredRows(LedgerFixture fixture) throws IOException {
    return fixture.rows().stream().filter(row -> row.state() == FileState.DELIVERED).count();
  }
}
