package org.evencast.bench.recovery;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Lab;

/** A daemon's files by state, as {@code evencast files} adds them up. */
record Account(Map<String, Long> files) {
  private static final ObjectMapper JSON = new ObjectMapper();

  static Account of(Daemon daemon) {
    Map<String, Long> files = new HashMap<>();
    for (String line :
        daemon.command("files", "--sums", "--json").awaitSuccess().lines().toList()) {
      try {
        JsonNode sum = JSON.readTree(line);
        files.put(sum.get("state").asText(), sum.get("files").asLong());
      } catch (JsonProcessingException e) {
        throw new UncheckedIOException(e);
      }
    }
    return new Account(files);
  }

  /** Waits until so many are in the state. Each look starts a JVM, so it looks seldom. */
  static void await(Daemon daemon, String state, long count) {
    daemon
        .host()
        .lab()
        .await(
            count + " files to be " + state,
            Duration.ofMinutes(15),
            () -> {
              Lab.pause(Duration.ofSeconds(1));
              return of(daemon).in(state) == count;
            });
  }

  long in(String state) {
    return files.getOrDefault(state, 0L);
  }

  long total() {
    return files.values().stream().mapToLong(Long::longValue).sum();
  }
}
