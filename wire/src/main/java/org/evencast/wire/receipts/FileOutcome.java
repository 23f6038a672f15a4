package org.evencast.wire.receipts;

import java.util.stream.Stream;

/** What became of a file at a station. The codes travel and are stored. */
public enum FileOutcome {
  DELIVERED(0, "delivered", ""),
  FILTERED(1, "filtered", ""),
  SUPERSEDED(2, "superseded", ""),
  EXPIRED(3, "expired", ""),
  WITHDRAWN(4, "withdrawn", ""),

  /** The ledger's row was pruned before it had been counted. */
  UNKNOWN(5, "unknown", ""),

  /** Only in the latest day's totals, until the file is settled. */
  PENDING(6, "unknown", ""),

  OTHER_LOSS(16, "lost", "another cause"),
  PACKET_LOSS(17, "lost", "packet loss"),
  NOT_RUNNING(18, "lost", "the station was not running"),
  RETENTION_PASSED(19, "lost", "retention passed at the server"),
  UNREADABLE(20, "lost", "unreadable at the server"),
  STREAM_ENDED(21, "lost", "the server's stream ended or went back"),
  REPAIR_BUDGET(22, "lost", "the repair budget was used up"),
  STATION_LIMIT(23, "lost", "a limit of the station"),
  DISK(24, "lost", "the station's disk"),
  DAMAGED(25, "lost", "damaged content"),
  MTU(26, "lost", "the path's MTU");

  public final int code;

  /** As in the ledger. */
  public final String state;

  /** Empty unless it is a loss. */
  public final String cause;

  FileOutcome(int code, String state, String cause) {
    this.code = code;
    this.state = state;
    this.cause = cause;
  }

  public boolean isLoss() {
    return code >= OTHER_LOSS.code;
  }

  /** A later release may add codes: losses from 16 on, and others below. */
  public static FileOutcome of(int code) {
    return Stream.of(values())
        .filter(outcome -> outcome.code == code)
        .findFirst()
        .orElse(code >= OTHER_LOSS.code ? OTHER_LOSS : UNKNOWN);
  }
}
