package org.evencast.server.status;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Notices channels that have files to send and send none, whatever the cause. One thread looks,
 * once a second; any may read.
 */
public final class StalledChannels {
  private static final Logger LOG = LoggerFactory.getLogger(StalledChannels.class);

  /** Time is counted in looks, so that a pause of the whole process is taken for no stall. */
  static final int PATIENT_LOOKS = 15;

  /**
   * One channel at one moment.
   *
   * @param hasWork whether files wait that it should be sending
   * @param dataPackets how many it has sent
   * @param longestGap how far apart its settings may put two of those
   */
  public record Progress(String channel, boolean hasWork, long dataPackets, Duration longestGap) {}

  private record Seen(long dataPackets, long stillLooks) {}

  private Map<String, Seen> seen = Map.of();
  private Set<String> stalled = Set.of();
  private long stillLinkLooks;
  private volatile List<String> problems = List.of();
  private volatile List<String> warnings = List.of();

  /** The stalled channels, while the whole link carries no data. */
  public List<String> problems() {
    return problems;
  }

  /** The stalled channels, while others send and so may be taking their turn. */
  public List<String> warnings() {
    return warnings;
  }

  public void look(List<Progress> channels) {
    Map<String, Seen> now = new HashMap<>();
    stillLinkLooks++;
    for (Progress channel : channels) {
      Seen before = seen.getOrDefault(channel.channel, new Seen(0, 0));
      boolean moved = before.dataPackets != channel.dataPackets;
      now.put(
          channel.channel,
          new Seen(channel.dataPackets, moved || !channel.hasWork ? 0 : before.stillLooks + 1));
      if (moved) {
        stillLinkLooks = 0;
      }
    }
    seen = now;
    judge(channels);
  }

  private void judge(List<Progress> channels) {
    List<String> stuck = new ArrayList<>();
    List<String> crowdedOut = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (Progress channel : channels) {
      long patience = PATIENT_LOOKS + channel.longestGap.toSeconds();
      if (requireNonNull(seen.get(channel.channel)).stillLooks < patience) {
        continue;
      }
      boolean linkIsStill = stillLinkLooks >= patience;
      String reason =
          "channel %s: files are queued, and it has sent nothing for over %d s; %s"
              .formatted(
                  channel.channel,
                  patience,
                  linkIsStill
                      ? "check that the state disk can be read and written"
                      : "other channels have the link, so give it a min-rate or a higher priority");
      (linkIsStill ? stuck : crowdedOut).add(reason);
      names.add(channel.channel);
      if (!stalled.contains(channel.channel)) {
        LOG.warn("{}", reason);
      }
    }
    stalled = names;
    problems = List.copyOf(stuck);
    warnings = List.copyOf(crowdedOut);
  }
}
