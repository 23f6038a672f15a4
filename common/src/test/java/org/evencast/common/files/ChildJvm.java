package org.evencast.common.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs a main class in a second process, under the C locale, for what would end this one. */
public final class ChildJvm {
  private ChildJvm() {}

  public static Process start(Class<?> main, Path argument, String... options) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"));
    command.addAll(List.of(options));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.add(argument.toString());
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().put("LC_ALL", "C");
    return builder.start();
  }

  /** Returns all that it printed, once it has ended. */
  public static String output(Process child) throws IOException, InterruptedException {
    byte[] bytes = child.getInputStream().readAllBytes();
    child.waitFor();
    return new String(bytes, UTF_8);
  }
}
