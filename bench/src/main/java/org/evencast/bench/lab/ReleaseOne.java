package org.evencast.bench.lab;

import static org.evencast.bench.lab.LabException.attempt;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** The jar of release 1, which {@code .ci/release-1} builds from the history, in a lab. */
public record ReleaseOne(Path launcher) {
  public static ReleaseOne install(Lab lab) {
    Path directory = lab.directory("release-1");
    return attempt(
        () -> {
          Files.copy(
              CiScript.directoryOf("release-1").resolve("evencast.jar"),
              directory.resolve("evencast.jar"));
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
}
