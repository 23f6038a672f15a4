package org.evencast.client.core;

import org.evencast.wire.Heartbeat;
import org.evencast.wire.PathReading;
import org.jspecify.annotations.Nullable;

/** Takes a reading at each heartbeat, by which a server can find the rate for this station. */
final class PathMeter {
  private final BlockMemory memory;
  private long packets;

  /** This host's clock less the server's, when the first heartbeat arrived. */
  private long offsetUs;

  private @Nullable PathReading latest;

  PathMeter(BlockMemory memory) {
    this.memory = memory;
  }

  void onPacket() {
    packets++;
  }

  void onHeartbeat(Heartbeat heartbeat, long nowNs) {
    long apartUs = nowNs / 1000 - heartbeat.clockUs();
    if (latest == null) {
      offsetUs = apartUs;
    }
    latest =
        new PathReading(
            heartbeat.clockUs(), packets, apartUs - offsetUs, memory.waiting(), memory.limit());
  }

  @Nullable PathReading latest() {
    return latest;
  }
}
