package org.evencast.cli.process;

import java.nio.file.Path;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.config.Section;
import org.evencast.relay.settings.RelaySettings;
import org.evencast.server.settings.ServerConfig;

/** Which daemon a configuration file is for. */
public enum DaemonKind {
  CLIENT,
  SERVER,
  RELAY;

  /** Reads the file separately, because a key that was asked for no longer counts as unknown. */
  public static DaemonKind of(Path file) {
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
