package org.evencast.cli.process;

import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The option by which a command is given a daemon's configuration. */
public final class ConfigOption {
  @Option(
      names = {"-c", "--config"},
      required = true,
      paramLabel = "FILE",
      description = "The daemon's configuration file.")
  private Path file;

  public Path file() {
    return file;
  }
}
