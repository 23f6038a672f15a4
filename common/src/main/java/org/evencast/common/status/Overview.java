package org.evencast.common.status;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The part of a status that both daemons give.
 *
 * @param role "server" or "client"
 * @param state the state directory, which tells this daemon from another on the same port
 * @param problems what /health reports
 * @param warnings what deserves a look, and is no reason to take the daemon out of service
 * @param flow the answer to "is data flowing?"
 * @param missing the answer to "is anything missing?"
 * @param fault the answer to "where is the fault?"
 */
public record Overview(
    String role,
    String name,
    String state,
    long startedMs,
    long nowMs,
    List<String> problems,
    List<String> warnings,
    Answer flow,
    Answer missing,
    Answer fault,
    List<Limit> limits) {

  /** A short answer, with its reason. The level is "good", "neutral", "warning" or "bad". */
  public record Answer(String level, String headline, String detail) {
    public static Answer good(String headline, String detail) {
      return new Answer("good", headline, detail);
    }

    public static Answer neutral(String headline, String detail) {
      return new Answer("neutral", headline, detail);
    }

    public static Answer warning(String headline, String detail) {
      return new Answer("warning", headline, detail);
    }

    public static Answer bad(String headline, String detail) {
      return new Answer("bad", headline, detail);
    }
  }

  /**
   * How much of a limit is in use.
   *
   * @param channel null for a limit of the whole daemon
   * @param unit "B", "b/s", or empty for a count
   */
  public record Limit(String name, @Nullable String channel, String unit, long used, long limit) {}
}
