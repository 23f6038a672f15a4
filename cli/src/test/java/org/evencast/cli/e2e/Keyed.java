package org.evencast.cli.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.Testbed.until;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.evencast.cli.command.Main;
import org.evencast.client.core.ClientCounter;
import org.evencast.client.daemon.Client;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.daemon.Server;

/** What the tests of keys share. */
final class Keyed {
  private Keyed() {}

  /** Runs keygen; returns the path without its ending, for ".key" or ".pub" to follow. */
  static String keygen(Testbed bed, String name, String... options) throws IOException {
    String stem = bed.directory("keys").resolve(name).toString();
    List<String> words = new ArrayList<>(List.of("keygen", stem + ".key"));
    words.addAll(List.of(options));
    int status =
        Main.commandLine("keygen")
            .setOut(new PrintWriter(new StringWriter()))
            .execute(words.toArray(String[]::new));
    assertThat(status).isZero();
    return stem;
  }

  static String key(String stem) {
    return "key = '" + stem + ".key'";
  }

  static String trust(String... stems) {
    return Arrays.stream(stems)
        .map(stem -> "'" + stem + ".pub'")
        .collect(Collectors.joining(", ", "trust = [", "]"));
  }

  static List<WorkloadFile> files(String prefix, int count, int size) {
    return IntStream.range(0, count).mapToObj(i -> new WorkloadFile(prefix + i, size)).toList();
  }

  static long count(Server server, ServerCounter counter) {
    return server.snapshot().channels().get(0).packets().get(counter);
  }

  static long count(Client client, ClientCounter counter) {
    return client.snapshot().joined().stream()
        .mapToLong(group -> group.counters().get(counter))
        .sum();
  }

  static String metrics(Child daemon) throws IOException {
    String http = daemon.output().replaceFirst("(?s).*status at (http://[\\d.:]+).*", "$1");
    try (InputStream page = URI.create(http + "/metrics").toURL().openStream()) {
      return new String(page.readAllBytes(), UTF_8);
    }
  }

  static void awaitTrouble(Client client, String words) {
    until(words, () -> client.snapshot().problems().toString().contains(words));
  }
}
