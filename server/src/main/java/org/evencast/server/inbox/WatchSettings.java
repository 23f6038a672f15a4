package org.evencast.server.inbox;

import java.time.Duration;

/**
 * How inboxes are watched.
 *
 * @param scanInterval how often an inbox is listed where events do not tell everything, as on NFS
 * @param settlingTime how long a file must stay unchanged when nothing else shows it to be complete
 * @param events whether to use inotify where there is one
 * @param leases whether to use read leases where they can be had
 */
public record WatchSettings(
    Duration scanInterval, Duration settlingTime, boolean events, boolean leases) {
  public static final WatchSettings DEFAULT =
      new WatchSettings(Duration.ofSeconds(1), Duration.ofSeconds(5), true, true);
}
