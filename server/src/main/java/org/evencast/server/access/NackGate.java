package org.evencast.server.access;

import java.util.HashMap;
import java.util.Map;
import org.evencast.common.keys.PacketOpener;
import org.evencast.common.keys.Seal;
import org.evencast.common.keys.SealedNack;
import org.evencast.common.keys.SharedKey;
import org.evencast.wire.Nack;
import org.evencast.wire.Norm;
import org.evencast.wire.WireException;

/**
 * Lets through only NACKs that an entitled station sealed, each once. Confined to the packet loop.
 *
 * <p>The stations' keys change with each start of the server, and within one salt the counter tells
 * a replay. A station that restarts draws a new salt: that is believed if its NACK echoes a later
 * time of the server's clock than any before, which no recording can.
 */
final class NackGate {
  /** An echo may run a little ahead, as the station's clock measures the time that it held it. */
  private static final long AHEAD_US = 1_000_000;

  private static final int WINDOW = 64;

  private record Heard(PacketOpener opener, long echoUs) {}

  private final Map<Long, Heard> heard = new HashMap<>();
  private Map<Long, SharedKey> keys = Map.of();
  private long floorUs = -1;

  /** Refuses what was recorded before the channel was started, within this run. */
  void refuseUpTo(long clockUs) {
    floorUs = clockUs;
  }

  /** A removed station's record stays, so that its NACKs cannot be replayed if it returns. */
  void entitle(Map<Long, SharedKey> stationKeys) {
    keys = stationKeys;
    if (heard.size() > 2 * Roster.MAX_STATIONS) {
      heard.keySet().retainAll(keys.keySet());
    }
  }

  Nack open(byte[] bytes, int offset, int length, long clockUs) throws WireException {
    int seal = Norm.findSeal(bytes, offset, length);
    SharedKey key = seal < 0 ? null : keys.get(Seal.keyId(bytes, seal));
    if (key == null) {
      throw new WireException("a NACK is not from an entitled station");
    }
    Heard last = heard.get(key.id());
    long lastUs = last == null ? floorUs : last.echoUs;
    PacketOpener known = last != null && last.opener.fits(bytes, seal) ? last.opener : null;
    PacketOpener opener = known != null ? known : new PacketOpener(key, bytes, seal, WINDOW);
    Nack nack = SealedNack.open(opener, bytes, offset, length);
    if (nack.echoUs() > clockUs + AHEAD_US || (known == null && nack.echoUs() <= lastUs)) {
      throw new WireException("a NACK is replayed");
    }
    if (known == null) {
      opener.forbidEarlier();
    }
    heard.put(key.id(), new Heard(opener, Math.max(lastUs, nack.echoUs())));
    return nack;
  }
}
