package org.evencast.server.status;

import java.util.List;
import java.util.Optional;
import org.evencast.common.status.Wording;
import org.evencast.server.core.StationView;
import org.evencast.server.settings.LossAlertConfig;
import org.jspecify.annotations.Nullable;

/**
 * Notices sustained loss at most of a channel's stations. Nothing slows the sender down, so this is
 * the sign that its rate is more than the path carries. One thread updates it; any may read.
 */
public final class LossAlert {
  /** An alert ends only well below its threshold, so that loss near it does not make it flap. */
  private static final double ENDS_AT = 0.8;

  private volatile @Nullable String reason;
  private boolean lossy;
  private long lossySinceNs;
  private long packets;
  private long sentNs;

  /** Why the alert is raised, if it is. */
  public Optional<String> reason() {
    return Optional.ofNullable(reason);
  }

  /**
   * Takes the latest reports.
   *
   * @param active the stations that still report
   * @param dataPackets how many the channel has sent. An idle channel's stations repeat their last
   *     measurement, which must neither raise an alert nor keep one up
   */
  public void update(
      List<StationView> active, long dataPackets, LossAlertConfig config, long nowNs) {
    boolean sending = dataPackets != packets;
    packets = dataPackets;
    if (sending) {
      sentNs = nowNs;
    }
    long afterNs = config.after().toNanos();
    double threshold = config.share() * (reason == null ? 1 : ENDS_AT);
    long losing = active.stream().filter(station -> station.loss() > threshold).count();
    if (2 * losing <= active.size() || (!sending && (!lossy || nowNs - sentNs > afterNs))) {
      lossy = false;
      reason = null;
    } else if (!lossy) {
      lossy = true;
      lossySinceNs = nowNs;
    } else if (sending && nowNs - lossySinceNs >= afterNs) {
      reason =
          "%d of %s lose more than %s of the packets; check the path near the server, or lower the rate"
              .formatted(losing, Wording.count(active.size(), "station"), Wording.share(threshold));
    }
  }
}
