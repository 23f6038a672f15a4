package org.evencast.client.settings;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.evencast.common.config.Section;

/**
 * A subscription's forwards, and how the outbox treats its files.
 *
 * @param onFileRetry zero if a command that fails is not repeated
 * @param limit the most files that may be owed to one target
 */
public record OutboxSettings(Duration onFileRetry, int limit, List<HandoffTarget> forwards) {
  public static final OutboxSettings DEFAULT =
      new OutboxSettings(Duration.ZERO, 1_000_000, List.of());

  private static final int MOST_FORWARDS = 16;
  private static final Duration LONGEST_RETRY = Duration.ofDays(365);

  static OutboxSettings read(Section subscription) {
    if (subscription.has("on-file-retry") && !subscription.has("on-file")) {
      throw subscription.error("on-file-retry", "there is no on-file command to repeat");
    }
    List<HandoffTarget> forwards = new ArrayList<>();
    for (Section section : subscription.sections("forward")) {
      HandoffTarget next = readForward(section);
      if (forwards.stream().anyMatch(other -> other.name().equals(next.name()))) {
        throw section.error("to", "this subscription forwards there already");
      }
      if (forwards.size() == MOST_FORWARDS) {
        throw section.error("to", "a subscription may have " + MOST_FORWARDS + " forwards");
      }
      forwards.add(next);
    }
    return new OutboxSettings(
        subscription.duration("on-file-retry", Duration.ZERO, Duration.ZERO, LONGEST_RETRY),
        subscription.integer("outbox-limit", DEFAULT.limit, 1, 100_000_000),
        List.copyOf(forwards));
  }

  private static HandoffTarget readForward(Section section) {
    String to = section.string("to");
    Duration retry = section.duration("retry", Duration.ofDays(1), Duration.ZERO, LONGEST_RETRY);
    return switch (to.split(":", 2)[0].toLowerCase(Locale.ROOT)) {
      case "s3" -> BucketTarget.read(section, to, retry);
      case "mqtt", "mqtts" -> BrokerTarget.read(section, to, retry);
      default -> throw section.error("to", "this must begin with s3://, mqtt:// or mqtts://");
    };
  }
}
