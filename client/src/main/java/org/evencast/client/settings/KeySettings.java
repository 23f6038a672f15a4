package org.evencast.client.settings;

import java.nio.file.Path;
import java.util.List;
import org.evencast.common.config.ConfigException;
import org.evencast.common.config.Section;
import org.evencast.common.keys.Identity;
import org.evencast.common.keys.KeyFiles;
import org.evencast.common.keys.KeyType;
import org.evencast.common.keys.OwnKey;
import org.jspecify.annotations.Nullable;

/**
 * Whom a station believes, and who it is.
 *
 * @param trust the servers' public keys; empty to believe anyone
 * @param key the file of the station's private key, which only the running daemon needs to read
 */
public record KeySettings(List<Identity> trust, @Nullable Path key) {
  public static final KeySettings NONE = new KeySettings(List.of(), null);

  static KeySettings read(Section top) {
    List<Identity> trust =
        top.values("trust", text -> KeyFiles.trusted(text, top::resolve)).stream()
            .flatMap(List::stream)
            .distinct()
            .toList();
    Path key = top.optional("key", text -> KeyFiles.path(text, top::resolve)).orElse(null);
    if (trust.isEmpty() && top.has("trust")) {
      throw top.error("trust", "name at least one key, or leave this out to believe any sender");
    }
    if (key != null && trust.isEmpty()) {
      throw top.error("key", "restricted channels also need trust, the server's public key");
    }
    return new KeySettings(trust, key);
  }

  /** Reads the station's private key, or throws {@link ConfigException}. */
  public @Nullable OwnKey loadKey() {
    try {
      return key == null ? null : KeyFiles.readPrivate(key, KeyType.STATION);
    } catch (IllegalArgumentException e) {
      throw new ConfigException("key: " + e.getMessage());
    }
  }
}
