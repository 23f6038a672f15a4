package org.evencast.cli.process;

import java.nio.file.Path;
import org.evencast.common.config.ConfigException;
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

  public DaemonKind kind() {
    return DaemonKind.of(file);
  }

  /** The kind, for a command that serves no relay and says what to do {@code instead}. */
  public DaemonKind serverOrClient(String instead) {
    DaemonKind kind = kind();
    if (kind == DaemonKind.RELAY) {
      throw new ConfigException(file + " is a relay's file: " + instead);
    }
    return kind;
  }
}
