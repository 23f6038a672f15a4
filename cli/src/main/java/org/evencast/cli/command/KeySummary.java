package org.evencast.cli.command;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.evencast.client.settings.KeySettings;
import org.evencast.common.config.ConfigException;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.keys.OwnKey;
import org.evencast.server.access.Roster;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.ServerConfig;

/** What {@code check} says of keys. It reads the files that the daemon would read at its start. */
final class KeySummary {
  private KeySummary() {}

  static List<String> of(ServerConfig server) {
    OwnKey key = server.loadKey();
    List<String> lines = new ArrayList<>(List.of(""));
    lines.add(
        key == null
            ? "Nothing is signed: no key is set."
            : "Signs with the key whose id is " + key.identity() + ".");
    for (ChannelConfig channel : server.channels()) {
      Path stations = channel.access().stations();
      if (stations != null) {
        lines.add(
            "Channel %s is restricted; entitled stations: %d."
                .formatted(channel.name(), count(stations)));
      }
    }
    return lines;
  }

  static List<String> of(KeySettings keys) {
    OwnKey key = keys.loadKey();
    return List.of(
        "",
        keys.trust().isEmpty()
            ? "Believes any sender: no trust keys are set."
            : "Trusts the keys whose ids are " + keys.trust() + ".",
        key == null
            ? "Reads no restricted channel: no key is set."
            : "Its own key's id is " + key.identity() + ".");
  }

  private static int count(Path stations) {
    try {
      Roster roster = Roster.read(stations);
      if (!roster.faults().isEmpty()) {
        throw new ConfigException(roster.faults().get(0));
      }
      return roster.stations().size();
    } catch (IOException e) {
      throw new ConfigException("stations: " + DiskErrors.describe(stations, e));
    }
  }
}
