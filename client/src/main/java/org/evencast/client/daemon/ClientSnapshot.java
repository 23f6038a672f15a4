package org.evencast.client.daemon;

import java.util.List;
import java.util.Map;
import org.evencast.client.core.ClientCounter;
import org.evencast.client.core.StreamView;
import org.evencast.client.settings.Limits;
import org.evencast.common.net.GroupAddress;

/**
 * A station at one moment. Counts are since it started.
 *
 * @param offers every announced channel, subscribed or not
 * @param problems empty when the station is healthy
 * @param incomplete with the next two, how much of {@code limits} is in use
 */
public record ClientSnapshot(
    List<AnnouncedChannel> offers,
    List<Joined> joined,
    List<String> problems,
    long deliveredFiles,
    long deliveredBytes,
    int incomplete,
    long stagingBytes,
    long memoryBytes,
    Limits limits) {
  /**
   * A group that the station has joined.
   *
   * @param silent whether nothing has been heard for so long that the alarm is raised
   * @param entitled false if the channel is restricted to others
   */
  public record Joined(
      String channel,
      GroupAddress address,
      boolean silent,
      boolean entitled,
      long kernelDrops,
      Map<ClientCounter, Long> counters,
      List<StreamView> streams) {
    public long count(ClientCounter kind) {
      return counters.getOrDefault(kind, 0L);
    }
  }

  /** A counter's sum over the joined groups. */
  public long total(ClientCounter kind) {
    return joined.stream().mapToLong(group -> group.count(kind)).sum();
  }

  public List<StreamView> streams() {
    return joined.stream().flatMap(group -> group.streams().stream()).toList();
  }
}
