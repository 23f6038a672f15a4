package org.evencast.client.core;

import org.evencast.wire.Packet;
import org.evencast.wire.WireException;

/**
 * Decides whether a stream's packets need a checksum or a seal. Damage can hide either, by hitting
 * its type or a length before it, so once one packet has had one, all must.
 *
 * <p>A server may stop sending them in mid-stream, as when it goes back to release 1. It then sends
 * heartbeats with a shorter header, and damage does not turn one whole heartbeat into another.
 */
final class ChecksumPolicy {
  private boolean required;

  ChecksumPolicy(Packet first) {
    required = first.hasChecksumOrSeal();
  }

  /** Throws if the packet must be taken for damaged. */
  void check(Packet packet) throws WireException {
    if (packet.hasChecksumOrSeal()) {
      required = true;
    } else if (packet.isBareHeartbeat()) {
      required = false;
    } else if (required) {
      throw new WireException("the packet is damaged: it lacks its stream's checksum");
    }
  }
}
