package org.evencast.client.receipts;

import java.util.Map;
import java.util.Objects;
import org.evencast.client.core.Cause;
import org.evencast.client.ledger.CauseTexts;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.wire.receipts.FileOutcome;

/** Sorts the ledger's states, and its many causes, into the few outcomes that are reported. */
public final class Outcomes {
  private static final Map<String, FileOutcome> LOSSES =
      Map.ofEntries(
          Map.entry(CauseTexts.PACKET_LOSS, FileOutcome.PACKET_LOSS),
          Map.entry(CauseTexts.NO_WAY_TO_ASK, FileOutcome.PACKET_LOSS),
          Map.entry(CauseTexts.of(Cause.BEHIND), FileOutcome.PACKET_LOSS),
          Map.entry(CauseTexts.RETENTION_PASSED, FileOutcome.RETENTION_PASSED),
          Map.entry(CauseTexts.UNREADABLE, FileOutcome.UNREADABLE),
          Map.entry(CauseTexts.STREAM_ENDED, FileOutcome.STREAM_ENDED),
          Map.entry(CauseTexts.WENT_BACK, FileOutcome.STREAM_ENDED),
          Map.entry(CauseTexts.of(Cause.REPAIR_BUDGET), FileOutcome.REPAIR_BUDGET),
          Map.entry(CauseTexts.of(Cause.INCOMPLETE_LIMIT), FileOutcome.STATION_LIMIT),
          Map.entry(CauseTexts.of(Cause.STAGING_LIMIT), FileOutcome.STATION_LIMIT),
          Map.entry(CauseTexts.DATABASE_LIMIT, FileOutcome.STATION_LIMIT),
          Map.entry(CauseTexts.of(Cause.MEMORY_LIMIT), FileOutcome.DISK),
          Map.entry(CauseTexts.of(Cause.DISK_ERROR), FileOutcome.DISK),
          Map.entry(CauseTexts.HASH_MISMATCH, FileOutcome.DAMAGED),
          Map.entry(CauseTexts.BAD_FRAME, FileOutcome.DAMAGED),
          Map.entry(CauseTexts.SHORT_PACKETS_ONLY, FileOutcome.MTU));

  private Outcomes() {}

  public static FileOutcome of(LedgerRow row) {
    return switch (row.state()) {
      case DELIVERED -> FileOutcome.DELIVERED;
      case FILTERED -> FileOutcome.FILTERED;
      case SUPERSEDED -> FileOutcome.SUPERSEDED;
      case EXPIRED -> FileOutcome.EXPIRED;
      case WITHDRAWN -> FileOutcome.WITHDRAWN;
      case UNKNOWN -> FileOutcome.UNKNOWN;
      case HELD, RECEIVING, FETCHING, PUBLISHING -> FileOutcome.PENDING;
      case LOST -> ofLoss(Objects.requireNonNullElse(row.cause(), ""));
    };
  }

  private static FileOutcome ofLoss(String cause) {
    return cause.startsWith(CauseTexts.NOT_RUNNING)
        ? FileOutcome.NOT_RUNNING
        : LOSSES.getOrDefault(cause, FileOutcome.OTHER_LOSS);
  }
}
