package org.evencast.server.status;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import org.evencast.common.status.Overview;
import org.evencast.server.cluster.ClusterView;
import org.jspecify.annotations.Nullable;

/**
 * The server's /status.json.
 *
 * @param stations how many are in each state
 * @param worstStations the head of /stations.json
 * @param unseenStations the first few that a roster or the configuration names, and that have not
 *     reported
 * @param cluster null for a lone server
 */
public record ServerStatus(
    Overview overview,
    long rateBitsPerSecond,
    long diskFreeBytes,
    List<Channel> channels,
    Map<String, Integer> stations,
    List<StationTable.Station> worstStations,
    List<String> unseenStations,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Cluster cluster) {
  /** The node that answers, and all nodes as the database last showed them. */
  public record Cluster(String node, List<ClusterView.Node> nodes) {}

  /**
   * One channel. Counts are since it started.
   *
   * @param state "sending", "idle", "paused", "full" while files wait in the inbox for room, or
   *     "blocked" while its socket is down; "standby" while another node has it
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
