package org.evencast.server.core;

import java.util.List;
import org.evencast.server.adapt.Poll;

/**
 * Says what a link's rate should be: the one that is set, or the one that its stations can take.
 */
final class RateFollower {
  /** Where a search begins, in bytes a second. Most paths take 10 Mb/s, and the others say so. */
  private static final double FIRST_RATE = 1_250_000;

  /** 64 kb/s, the lowest rate that can be set. */
  private static final double LEAST_RATE = 8000;

  /** The guarantees are of data, so heartbeats and lists need room beside them. */
  private static final double GUARANTEE_ROOM = 1.05;

  /** Polling all stations costs time for each, so a large service does it less often. */
  private static final long POLL_NS_PER_STATION = 100_000;

  /** A reading may have changed the answer; otherwise only time does, and slowly. */
  private static final long QUIET_POLL_NS = 20_000_000;

  private final LinkBudget budget;
  private double safe = FIRST_RATE;
  private long polledNs;
  private int stations;

  RateFollower(LinkBudget budget, long nowNs) {
    this.budget = budget;
    polledNs = nowNs;
  }

  /** Whether the rate may have changed since it was last asked for. */
  boolean isDue(long nowNs) {
    long gapNs = stations * POLL_NS_PER_STATION;
    return budget.link.adapts()
        && nowNs - polledNs >= (budget.hasNewReadings ? gapNs : Math.max(gapNs, QUIET_POLL_NS));
  }

  /** In bytes a second. */
  double rate(List<ChannelSender> channels, long nowNs) {
    double ceiling = budget.link.bytesPerSecond();
    if (!budget.link.adapts()) {
      return ceiling;
    }
    Poll poll = new Poll(budget.link.audience(), budget.clockUs(nowNs));
    double guaranteed = 0;
    stations = channels.size();
    for (ChannelSender channel : channels) {
      stations += channel.vote(poll);
      guaranteed += channel.guaranteedBytesPerSecond();
    }
    polledNs = nowNs;
    budget.hasNewReadings = false;
    safe = poll.safeRate().orElse(safe);
    double wanted = poll.rate().orElse(safe);
    return Math.min(ceiling, Math.max(wanted, Math.max(LEAST_RATE, guaranteed * GUARANTEE_ROOM)));
  }
}
