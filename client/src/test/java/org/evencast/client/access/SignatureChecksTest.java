package org.evencast.client.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.evencast.common.host.SystemHost;
import org.junit.jupiter.api.Test;

class SignatureChecksTest {
  @Test
  void aForgerFillsOnlyItsOwnPlacesAndTheServersChecksKeepTheirOrder() {
    InetSocketAddress forger = new InetSocketAddress("192.0.2.1", 1);
    List<Integer> checked = new CopyOnWriteArrayList<>();
    CompletableFuture<Boolean> begun = new CompletableFuture<>();
    CompletableFuture<Boolean> busy = new CompletableFuture<>();
    try (SignatureChecks checks = new SignatureChecks(SystemHost.INSTANCE)) {
      checks.offer(null, () -> begun.complete(true) && busy.join());
      begun.join();

      assertThat(IntStream.range(0, 10_000).filter(i -> checks.offer(forger, () -> false)).count())
          .isEqualTo(SignatureChecks.MAX_PER_STRANGER);
      assertThat(checks.offer(new InetSocketAddress("192.0.2.2", 1), () -> true)).isTrue();
      List<Integer> queued =
          IntStream.range(0, 10_000)
              .boxed()
              .filter(i -> checks.offer(null, () -> checked.add(i)))
              .toList();
      busy.complete(true);

      assertThat(queued).hasSize(SignatureChecks.MAX_PROVEN);
      await().atMost(Duration.ofMinutes(1)).until(() -> checked.size() == queued.size());
      assertThat(checked).isEqualTo(queued);
    }
  }
}
