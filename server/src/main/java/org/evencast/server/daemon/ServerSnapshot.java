package org.evencast.server.daemon;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.evencast.common.units.Rate;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.core.StationView;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.queue.QueueState;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.wire.StreamId;

/**
 * A server at one moment, for a status page.
 *
 * @param rate what the link may send now
 * @param problems why it is unhealthy; empty when all is well
 * @param diskFreeBytes the space left on the state disk
 */
public record ServerSnapshot(
    String server,
    Instant started,
    Rate rate,
    List<String> problems,
    long diskFreeBytes,
    List<ChannelView> channels) {

  /**
   * One channel. Its limits are in the configuration's policy, and their use is the footprint of
   * what the queue has as queued and as sent.
   *
   * @param queueAge how long the oldest file has waited for its first pass
   * @param full whether files wait in the inbox because the queue is at its limit
   */
  public record ChannelView(
      ChannelConfig config,
      StreamId stream,
      Map<ServerCounter, Long> packets,
      Map<QueueCounter, Long> files,
      QueueState queue,
      Duration queueAge,
      boolean full,
      List<StationView> stations) {

    public long count(ServerCounter counter) {
      return packets.getOrDefault(counter, 0L);
    }

    public long count(QueueCounter counter) {
      return files.getOrDefault(counter, 0L);
    }
  }

  public ChannelView channel(String name) {
    return channels.stream()
        .filter(view -> view.config.name().equals(name))
        .findFirst()
        .orElseThrow();
  }
}
