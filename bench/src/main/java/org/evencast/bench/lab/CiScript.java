package org.evencast.bench.lab;

import static org.evencast.bench.lab.LabException.attempt;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The scripts in {@code .ci} that make something once, and print the directory that holds it. */
public final class CiScript {
  private CiScript() {}

  public static Path directoryOf(String script, String... arguments) {
    return attempt(
        () -> {
          List<String> words = new ArrayList<>(List.of(arguments));
          words.add(0, Installation.projectRoot().resolve(".ci/" + script).toString());
          Process build = new ProcessBuilder(words).redirectErrorStream(true).start();
          List<String> lines = build.inputReader().lines().toList();
          if (build.waitFor() != 0) {
            throw new LabException(".ci/" + script + " failed: " + String.join("\n", lines));
          }
          return Path.of(lines.get(lines.size() - 1));
        });
  }
}
