package org.evencast.client.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class VerifierTest {
  @Test
  void aForgerFillsOnlyItsOwnPlacesAndTheServersChecksKeepTheirOrder() {
    InetSocketAddress forger = new InetSocketAddress("192.0.2.1", 1);
    List<Integer> checked = new CopyOnWriteArrayList<>();
    CompletableFuture<Boolean> busy = new CompletableFuture<>();
    try (Verifier verifier = new Verifier()) {
      verifier.offer(null, busy::join);

      assertThat(
              IntStream.range(0, 10_000).filter(i -> verifier.offer(forger, () -> false)).count())
          .isEqualTo(Verifier.MAX_PER_STRANGER);
      assertThat(verifier.offer(new InetSocketAddress("192.0.2.2", 1), () -> true)).isTrue();
      List<Integer> queued =
          IntStream.range(0, 10_000)
              .boxed()
              .filter(i -> verifier.offer(null, () -> checked.add(i)))
              .toList();
      busy.complete(true);

      assertThat(queued).hasSizeBetween(Verifier.MAX_PROVEN - 1, Verifier.MAX_PROVEN);
      await().atMost(Duration.ofMinutes(1)).until(() -> checked.size() == queued.size());
      assertThat(checked).isEqualTo(queued);
    }
  }
}
