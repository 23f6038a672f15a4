package org.evencast.server.access;

import java.io.IOException;
import java.util.Optional;
import org.evencast.common.keys.SharedKey;
import org.evencast.wire.WireException;

/** Keeps one restricted channel's keys across restarts. */
public interface KeyStorage {
  /** Empty if none were ever saved. */
  Optional<byte[]> load() throws IOException;

  /** Replaces them in one durable step. */
  void save(byte[] keys) throws IOException;

  /** The key in use, by what was saved. Empty if that is damaged. */
  static Optional<SharedKey> keyInUse(byte[] keys) {
    try {
      return Optional.of(KeyState.decode(keys).current().key());
    } catch (WireException e) {
      return Optional.empty();
    }
  }
}
