package org.evencast.bench.lab;

import static org.evencast.bench.lab.LabException.attempt;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** The jar of release 1, which {@code .ci/release-1} builds from the history, in a lab. */
public record ReleaseOne(Path launcher) {
  public static ReleaseOne install(Lab lab) {
    Path directory = lab.directory("release-1");
    return attempt(
        () -> {
          Files.copy(jars().resolve("evencast.jar"), directory.resolve("evencast.jar"));
          return new ReleaseOne(
              Files.copy(
                  lab.launcher(),
                  directory.resolve("evencast"),
                  StandardCopyOption.COPY_ATTRIBUTES));
        });
  }

  /** Makes a daemon run this release instead of the current code. */
  public Daemon run(Daemon daemon) {
    return daemon.through("shift; exec '" + launcher + "' \"$@\"");
  }

  private static Path jars() throws IOException, InterruptedException {
    Process build =
        new ProcessBuilder(Installation.projectRoot().resolve(".ci/release-1").toString())
            .redirectErrorStream(true)
            .start();
    List<String> lines = build.inputReader().lines().toList();
    if (build.waitFor() != 0) {
      throw new LabException("cannot build release 1: " + String.join("\n", lines));
    }
    return Path.of(lines.get(lines.size() - 1));
  }
}
