package org.evencast.client.status;

import java.util.List;
import java.util.Map;
import org.evencast.client.handoff.TargetStatus;
import org.evencast.client.ledger.LedgerSearch;
import org.evencast.common.status.Overview;
import org.jspecify.annotations.Nullable;

/**
 * The client's /status.json.
 *
 * @param files how many have reached each final state since the start, and how many are pending
 * @param lost the ledger's lost files by cause, the latest first
 * @param late the latest few files that passed their deadline
 * @param unsubscribed announced channels that no subscription takes
 * @param outbox what is owed to each command and forward
 */
public record ClientStatus(
    Overview overview,
    Map<String, Long> files,
    long deliveredBytes,
    List<Channel> channels,
    LedgerSearch.Losses lost,
    List<LateFile> late,
    List<Unsubscribed> unsubscribed,
    List<TargetStatus> outbox) {

  /**
   * One joined channel. Counts are since it was joined.
   *
   * @param state "receiving", "idle" while only heartbeats come, "paused" by the server's operator,
   *     "silent" or "not entitled"
   * @param networkLost packets that never reached this host
   * @param hostDropped packets that did, and that the kernel or the station dropped
   * @param limited whether the server holds this station to its repair budget
   */
  public record Channel(
      String name,
      String address,
      String state,
      long bitsPerSecond,
      long packets,
      long networkLost,
      long hostDropped,
      long pendingObjects,
      boolean limited,
      Timeliness timeliness) {}

  /**
   * How long a channel's latest files took from the server's queue to their place. Null is unknown.
   *
   * @param clockOffsetSeconds by how much the server's clock is ahead, less the path's delay
   * @param clocksAgree if they do not, the latencies are corrected by that offset
   */
  public record Timeliness(
      @Nullable Double medianSeconds,
      @Nullable Double p99Seconds,
      @Nullable Double clockOffsetSeconds,
      @Nullable Boolean clocksAgree,
      @Nullable Double deadlineSeconds,
      long lateFiles) {}

  public record LateFile(
      String channel, String name, long timeMs, double latencySeconds, double deadlineSeconds) {}

  public record Unsubscribed(String server, String channel, String address, boolean restricted) {}
}
