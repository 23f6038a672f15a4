package org.evencast.server.status;

import java.util.List;
import java.util.Map;
import org.evencast.common.status.Overview;

/**
 * The server's /status.json.
 *
 * @param stations how many are in each state
 * @param worstStations the head of /stations.json
 * @param unseenStations the first few that a roster or the configuration names, and that have not
 *     reported
 */
public record ServerStatus(
    Overview overview,
    long rateBitsPerSecond,
    long diskFreeBytes,
    List<Channel> channels,
    Map<String, Integer> stations,
    List<StationTable.Station> worstStations,
    List<String> unseenStations) {

  /**
   * One channel. Counts are since it started.
   *
   * @param state "sending", "idle", "full" while files wait in the inbox for room, or "blocked"
   *     while its socket is down
   * @param stations how many report on it, and so are reached by its group
   * @param lossAlert whether most of those have lost too much for too long
   */
  public record Channel(
      String name,
      String address,
      String state,
      long bitsPerSecond,
      long queueFiles,
      long queueBytes,
      double queueAgeSeconds,
      long retainedFiles,
      long sentFiles,
      long expiredFiles,
      long unreadableFiles,
      long refusedFiles,
      int stations,
      double medianLoss,
      boolean lossAlert) {}
}
