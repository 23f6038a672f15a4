package org.evencast.client.handoff;

import java.util.ArrayList;
import java.util.List;
import org.evencast.common.status.Wording;
import org.jspecify.annotations.Nullable;

/**
 * What the outbox owes one target.
 *
 * @param subscription the subscription's channel or pattern
 * @param target "on-file", or a forward's URL with no user and no password
 * @param state "ok"; "down" during an outage; or "removed" if the settings no longer have it
 * @param waiting files that are still to be tried, which includes {@code retrying}
 * @param retrying files that have failed, and will be tried again
 * @param failed files that are tried again only on request
 * @param overflowed files that found the target's outbox full, since the operator last saw to that
 * @param oldestSeconds how long ago the oldest waiting file was delivered
 * @param cause of the outage, or else of the latest failure if any file still has one
 */
public record TargetStatus(
    String subscription,
    String target,
    String state,
    long waiting,
    long retrying,
    long failed,
    long overflowed,
    double oldestSeconds,
    @Nullable String cause) {

  /** Why it makes the station unhealthy, or null. */
  @Nullable String problem() {
    List<String> parts = new ArrayList<>();
    boolean removed = state.equals("removed");
    if (removed && waiting > 0) {
      parts.add("the settings no longer have it, and it is still owed " + files(waiting));
    } else if (state.equals("down")) {
      parts.add(cause + "; the files wait for it");
    } else if (retrying > 0) {
      parts.add(files(retrying) + " will be tried again (the last failure: " + cause + ")");
    }
    if (failed > 0) {
      String why = state.equals("down") ? "" : " (the last failure: " + cause + ")";
      parts.add("it has failed for " + files(failed) + why);
    }
    if (overflowed > 0) {
      parts.add(files(overflowed) + " came while its outbox was full, and the log names each");
    }
    if (removed || failed > 0 || overflowed > 0) {
      parts.add("retention keeps these files. See 'evencast outbox list'");
    }
    return waiting + failed + overflowed == 0 || parts.isEmpty() ? null : String.join("; ", parts);
  }

  private static String files(long count) {
    return Wording.count(count, "file");
  }
}
