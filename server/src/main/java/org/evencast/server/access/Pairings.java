package org.evencast.server.access;

import java.security.GeneralSecurityException;
import java.util.HashMap;
import java.util.Map;
import org.evencast.common.keys.Identity;
import org.evencast.common.keys.KeyType;
import org.evencast.common.keys.OwnKey;
import org.evencast.common.keys.Pairing;
import org.evencast.common.keys.Secret;
import org.jspecify.annotations.Nullable;

/** This run's X25519 key, and the secrets that it shares with stations. For one thread. */
public final class Pairings {
  /** An agreement takes a good part of a millisecond, so channels share the results. */
  private static final int MAX_CACHED = 2 * Roster.MAX_STATIONS;

  private final Map<Identity, Secret> agreed = new HashMap<>();
  private @Nullable OwnKey run;

  Identity identity() {
    return run().identity();
  }

  /** Throws for a key of small order, with which the secret would be known to all. */
  Pairing with(Identity station, long channelId) throws GeneralSecurityException {
    Secret secret = agreed.get(station);
    if (secret == null) {
      if (agreed.size() == MAX_CACHED) {
        agreed.clear();
      }
      secret = run().agree(station);
      agreed.put(station, secret);
    }
    return new Pairing(secret, identity(), station, channelId);
  }

  private OwnKey run() {
    if (run == null) {
      run = OwnKey.generate(KeyType.STATION);
    }
    return run;
  }
}
