package org.evencast.server.inbox;

import java.time.Duration;

/**
 * How inboxes are watched.
 *
 * @param scanInterval how often an inbox is listed where events do not tell everything, as on NFS
 * @param settlingTime the least rest of a file of which nothing shows whether it is still open
 * @param events whether to use inotify where there is one
 * @param leases whether to use read leases where they can be had
 */
public record WatchSettings(
    Duration scanInterval, Duration settlingTime, boolean events, boolean leases, Slow slow) {
  public static final WatchSettings DEFAULT =
      new WatchSettings(Duration.ofSeconds(1), Duration.ofSeconds(5), true, true, Slow.DEFAULT);

  /**
   * The timers that run for minutes.
   *
   * @param safetyScan how often an inbox is listed where events do tell everything
   * @param temporaryName how long a file with a temporary name waits for its rename
   * @param emptyDirectory the least time for which an empty directory stays
   */
  public record Slow(Duration safetyScan, Duration temporaryName, Duration emptyDirectory) {
    public static final Slow DEFAULT =
        new Slow(Duration.ofMinutes(1), Duration.ofMinutes(10), Duration.ofMinutes(1));
  }
}
