package org.evencast.server.settings;

import java.nio.file.Path;
import java.time.Duration;
import org.evencast.common.units.Rate;
import org.jspecify.annotations.Nullable;

/**
 * One channel's settings.
 *
 * @param maxRate null for no cap but the link's
 * @param duplicates for how long the same name and content are not sent again; null to send them
 * @param expectEvery how often it should send a file; null for no such alarm
 */
public record ChannelConfig(
    String name,
    Destination destination,
    Path inbox,
    InboxRules inboxRules,
    int priority,
    Rate minRate,
    @Nullable Rate maxRate,
    Coding coding,
    QueuePolicy policy,
    ChannelAccess access,
    @Nullable Duration duplicates,
    @Nullable Duration expectEvery) {

  /** The lowest cap. At this rate one full packet takes over ten seconds. */
  public static final Rate LOWEST_RATE = new Rate(1000);

  /** Whether a running channel can change to {@code other} with the same socket and inbox. */
  public boolean canBecome(ChannelConfig other) {
    return destination.equals(other.destination)
        && inbox.equals(other.inbox)
        && coding.stock() == other.coding.stock()
        && access.isRestricted() == other.access.isRestricted();
  }
}
