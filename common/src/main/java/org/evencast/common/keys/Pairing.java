package org.evencast.common.keys;

import org.evencast.wire.WireWriter;

/** The keys that one run of a server shares with one station, for one channel. */
public final class Pairing {
  private final long station;
  private final Secret wrapping;
  private final SharedKey nacks;

  /**
   * Derives the keys.
   *
   * @param agreed what X25519 makes of the two identities
   * @param run the X25519 key that the server made when it started
   */
  public Pairing(Secret agreed, Identity run, Identity station, long channelId) {
    byte[] salt = new WireWriter().raw(run.raw()).raw(station.raw()).fixed(channelId, 8).toBytes();
    this.station = station.id();
    wrapping = agreed.derive(salt, "wrapping");
    nacks = new SharedKey(station.id(), agreed.derive(salt, "nacks"));
  }

  public SharedKey nacks() {
    return nacks;
  }

  long station() {
    return station;
  }

  Secret wrapping() {
    return wrapping;
  }
}
