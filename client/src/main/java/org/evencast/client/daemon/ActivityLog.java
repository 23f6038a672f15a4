package org.evencast.client.daemon;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs when a station begins or ceases to hear a server, in the words that scripts look for. */
final class ActivityLog {
  private static final Logger LOG = LoggerFactory.getLogger(ActivityLog.class);

  private long announcedUntilNs;
  private boolean active;

  ActivityLog(long nowNs) {
    announcedUntilNs = nowNs;
  }

  /** An announcement came that the station believes. */
  void announced(long nowNs) {
    announcedUntilNs = nowNs + GroupSocket.SILENCE.toNanos();
    tick(nowNs, false);
  }

  void tick(long nowNs, boolean hearsChannel) {
    if (active != (hearsChannel || nowNs < announcedUntilNs)) {
      active = !active;
      LOG.info(active ? "Receiver active" : "Receiver inactive: no server is heard");
    }
  }
}
