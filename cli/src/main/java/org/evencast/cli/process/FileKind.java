package org.evencast.cli.process;

import java.nio.file.Path;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.config.Section;
import org.evencast.relay.settings.RelaySettings;
import org.evencast.server.settings.ServerConfig;

/** Which daemon a configuration file is for. */
public enum FileKind {
  CLIENT,
  SERVER,
  RELAY;

  /** Asking for a key makes it known, so the kind is told from a reading of its own. */
  public static FileKind of(Path file) {
    Section top = ConfigFile.load(file);
    if (top.has("subscribe")) {
      return CLIENT;
    }
    if (!top.has("channel") && RelaySettings.isRelayFile(top)) {
      return RELAY;
    }
    return ServerConfig.isServerFile(top) ? SERVER : CLIENT;
  }
}
