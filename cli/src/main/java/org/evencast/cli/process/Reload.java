package org.evencast.cli.process;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.evencast.cli.process.ControlRequest.Answer;
import org.evencast.common.config.ConfigException;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.config.ConfigOutline;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.ExitCode;

/** Has a daemon read its configuration again, and says what that has changed. */
public final class Reload implements Controls.Handler {
  public static final String ACTION = "reload";

  private static final Logger LOG = LoggerFactory.getLogger(Reload.class);
  private static final String APPLIED = "The configuration is applied.";

  /** Reads and applies the configuration. */
  public interface Action {
    /** If it throws, nothing has changed. */
    void apply() throws IOException;
  }

  private final Path file;
  private final Action action;
  private ConfigOutline inForce;

  /** {@code inForce} is what the daemon has started with. */
  public Reload(Path file, ConfigOutline inForce, Action action) {
    this.file = file;
    this.inForce = inForce;
    this.action = action;
  }

  @Override
  public Answer handle(List<String> arguments) {
    try {
      ConfigOutline wanted = ConfigFile.load(file).outline();
      action.apply();
      List<String> changes = inForce.changesTo(wanted);
      inForce = wanted;

      String heading = APPLIED + (changes.isEmpty() ? " Nothing has changed." : " Changed:");
      LOG.info("{}", (heading + " " + String.join("; ", changes)).strip());
      StringBuilder text = new StringBuilder(heading);
      changes.forEach(change -> text.append("\n  ").append(Logging.escape(change)));
      return new Answer(ExitCode.OK, text.toString());
    } catch (IOException | IllegalArgumentException | ConfigException e) {
      LOG.error("Nothing was reloaded: {}", e.getMessage());
      return new Answer(ExitCode.USAGE, "Nothing was reloaded: " + e.getMessage());
    }
  }
}
