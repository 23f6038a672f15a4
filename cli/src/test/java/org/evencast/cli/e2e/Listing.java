package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.evencast.cli.command.Main;
import org.evencast.probe.workload.WorkloadFile;

/** What {@code evencast files} or {@code refetch}, run in this process, has printed. */
record Listing(int status, String out, String err) {
  static Listing run(String command, Node node, String... arguments) throws IOException {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    Stream<String> head =
        Stream.concat(Stream.of(command.split(" ", -1)), Stream.of("-c", node.config().toString()));
    String[] all = Stream.concat(head, Stream.of(arguments)).toArray(String[]::new);
    int status =
        Main.commandLine(all)
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(err))
            .execute(all);
    return new Listing(status, out.toString(), err.toString());
  }

  /** The lines of {@code files --json}. */
  static List<JsonNode> files(Node node, String... arguments) throws IOException {
    Listing listing =
        run(
            "files",
            node,
            Stream.concat(Stream.of("--json"), Stream.of(arguments)).toArray(String[]::new));
    assertThat(listing.status).as(listing.err).isZero();
    return parse(listing.out);
  }

  static List<JsonNode> parse(String lines) throws IOException {
    List<JsonNode> objects = new ArrayList<>();
    ObjectMapper mapper = new ObjectMapper();
    for (String line : lines.lines().toList()) {
      objects.add(mapper.readTree(line));
    }
    return objects;
  }

  static long count(Node node, String state) throws IOException {
    return files(node, "--sums", "--state", state).stream()
        .mapToLong(sum -> sum.get("files").asLong())
        .sum();
  }

  static void awaitCount(Node node, String state, long files) {
    // Each look reads the configuration and opens the database anew.
    Testbed.until(files + " " + state, Duration.ofMillis(200), () -> count(node, state) == files);
  }

  static List<String> field(List<JsonNode> lines, String field) {
    return lines.stream().map(line -> line.get(field).asText()).toList();
  }

  static List<WorkloadFile> numbered(String prefix, int count, long size) {
    return IntStream.range(0, count).mapToObj(i -> new WorkloadFile(prefix + i, size)).toList();
  }

  static List<String> names(List<WorkloadFile> files) {
    return files.stream().map(WorkloadFile::name).toList();
  }
}
