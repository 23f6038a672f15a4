package org.evencast.cli.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** The evencast command as a real process, in the C locale. */
final class Child implements AutoCloseable {
  private final List<String> arguments;
  private final Path log;
  private final Process process;

  /** Starts {@code program}, which is those arguments of {@code java} that name the code to run. */
  Child(List<String> program, Path directory, Path log, List<String> arguments) throws IOException {
    this(List.of(), program, directory, log, arguments);
  }

  /** The same through {@code wrapper}, a command that runs its further arguments. */
  Child(
      List<String> wrapper, List<String> program, Path directory, Path log, List<String> arguments)
      throws IOException {
    this.arguments = arguments;
    this.log = log;
    List<String> command = new ArrayList<>(wrapper);
    // A JVM cannot catch a signal that it inherits as ignored, as when the tests run under nohup.
    command.addAll(List.of("env", "--default-signal=HUP"));
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    command.add("-XX:CompileThresholdScaling=5"); // Most of its code runs only while it starts.
    command.addAll(List.of("-XX:-UsePerfData", "--enable-native-access=ALL-UNNAMED"));
    command.add("-Djava.io.tmpdir=" + Files.createDirectories(directory.resolve("tmp")));
    arguments.stream().filter(Child::isForJvm).forEach(command::add);
    command.addAll(program);
    arguments.stream().filter(argument -> !isForJvm(argument)).forEach(command::add);
    ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
    builder.environment().put("LC_ALL", "C");
    process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  /** All that it has printed. */
  String output() {
    try {
      return new String(Files.readAllBytes(log), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Child awaitReady() {
    return awaitOutput("\\bready\\b");
  }

  Child awaitOutput(String regex) {
    Pattern pattern = Pattern.compile(regex);
    Testbed.until(regex, () -> !process.isAlive() || pattern.matcher(output()).find());
    assertThat(output()).containsPattern(pattern);
    return this;
  }

  int awaitExit() {
    Testbed.until("the end of " + arguments, () -> !process.isAlive());
    return process.exitValue();
  }

  /** Sends SIGTERM, and returns the exit status. */
  int stop() {
    process.destroy();
    return awaitExit();
  }

  Child hangUp() throws IOException {
    Process kill = new ProcessBuilder("sh", "-c", "kill -HUP " + process.pid()).start();
    assertThat(kill.onExit().join().exitValue()).isZero();
    return this;
  }

  void kill() {
    process.destroyForcibly();
    awaitExit();
  }

  long pid() {
    return process.pid();
  }

  @Override
  public void close() {
    kill();
  }

  @Override
  public String toString() {
    return "--- evencast " + String.join(" ", arguments) + "\n" + output();
  }

  private static boolean isForJvm(String argument) {
    return argument.startsWith("-D") || argument.startsWith("-X");
  }
}
