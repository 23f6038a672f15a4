package org.evencast.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs scripts as a user would type them, in the C locale and for a minute at most.
 *
 * @param prefix the command that leads to where they run, if that is not this host
 */
record Shell(Path directory, List<String> prefix) {
  record Result(int status, String output) {}

  Shell(Path directory) {
    this(directory, List.of());
  }

  /** Returns all that the script printed. Each of its commands must succeed. */
  String run(String script) {
    Result result = attempt(script);
    assertThat(result.status()).as("%s%nprinted%n%s", script, result.output()).isZero();
    return result.output();
  }

  Result attempt(String script) {
    List<String> command = new ArrayList<>(List.of("timeout", "-k", "5", "60"));
    command.addAll(prefix);
    command.addAll(List.of("bash", "-ec", script));
    ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
    builder.environment().put("LC_ALL", "C");
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    try {
      Process process = builder.redirectErrorStream(true).start();
      process.getOutputStream().close();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      return new Result(process.onExit().join().exitValue(), output.strip());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
