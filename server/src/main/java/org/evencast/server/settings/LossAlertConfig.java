package org.evencast.server.settings;

import java.time.Duration;
import org.evencast.common.config.Section;

/**
 * When a channel raises its alert: more than half of the stations lose more than {@code share} of
 * the packets, for {@code after}.
 */
public record LossAlertConfig(double share, Duration after) {
  static LossAlertConfig read(Section top) {
    return new LossAlertConfig(
        top.share("loss-alert", 0.05),
        top.duration(
            "loss-alert-after", Duration.ofMinutes(1), Duration.ofSeconds(1), Duration.ofDays(1)));
  }
}
