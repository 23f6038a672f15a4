package org.evencast.cli.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The version of Evencast that a child process runs. */
enum Release {
  /** Building it needs Git and Maven, so a test that runs it is tagged "lab". */
  ONE,

  /** The code under test. */
  CURRENT;

  /** Names a jar of release 1. Without it, {@code .ci/release-1} builds one. */
  private static final String PROPERTY = "evencast.release1";

  private static final Map<Release, List<String>> PROGRAMS = new ConcurrentHashMap<>();

  /** The arguments of {@code java} that name the program. The first call prepares it. */
  synchronized List<String> program() throws IOException {
    if (!PROGRAMS.containsKey(this)) {
      PROGRAMS.put(
          this, this == ONE ? ClassArchive.ofJar(jarOfReleaseOne()) : ClassArchive.ofThisJvm());
    }
    return PROGRAMS.get(this);
  }

  private static Path jarOfReleaseOne() throws IOException {
    String given = System.getProperty(PROPERTY);
    if (given != null) {
      return Path.of(given).toAbsolutePath();
    }
    Process build = new ProcessBuilder("../.ci/release-1").redirectErrorStream(true).start();
    String output = new String(build.getInputStream().readAllBytes(), UTF_8);
    assertThat(build.onExit().join().exitValue()).as(output).isZero();
    List<String> lines = output.lines().toList();
    return Path.of(lines.get(lines.size() - 1), "evencast.jar");
  }
}
