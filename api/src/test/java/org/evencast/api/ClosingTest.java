package org.evencast.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.evencast.api.Site.until;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("It counts the threads of the whole process")
class ClosingTest {
  /** The JDK, JNA and the vector kernel start these once for the process. */
  private static final String SHARED =
      "process reaper.*|Keep-Alive-.*|JNA Cleaner|fec-warm-up|junit-.*|ForkJoinPool.*";

  @Test
  void leavesNoThreadAfterAFailedStartOrAnInterruptedClose(@TempDir Path root) throws Exception {
    Site site = Site.in(root);
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    Settings server = site.server("catch-up = '127.0.0.1:0'", "");
    Settings client = site.client("start = 'oldest'", "on-file = ['rm']");

    try (Sender sender = Sender.start(server)) {
      assertThatThrownBy(() -> Sender.start(server))
          .isInstanceOf(IOException.class)
          .hasMessageContaining("in use");
      // So many that a station which comes late fetches them over HTTP.
      for (int i = 0; i < 20; i++) {
        sender.inbox("news").queue("file-" + i, new byte[70_000]);
      }
      assertThat(sender.awaitSent(Duration.ZERO, Site.PATIENCE)).isTrue();
      Path last = root.resolve("heard");
      try (Receiver unused = Receiver.start(client, file -> Files.write(last, new byte[0]))) {
        assertThatThrownBy(() -> Receiver.start(client, file -> {})).hasMessageContaining("in use");
        until(() -> Files.exists(last));
        Thread.currentThread().interrupt();
      }
    }

    assertThat(Thread.interrupted()).isTrue();
    await()
        .atMost(Duration.ofSeconds(20)) // Less than the minute after which idle workers end anyway.
        .pollInSameThread()
        .untilAsserted(() -> assertThat(threadsSince(before)).isEmpty());
  }

  private static List<String> threadsSince(Set<Thread> before) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> !before.contains(thread))
        .map(Thread::getName)
        .filter(name -> !name.matches(SHARED))
        .toList();
  }
}
