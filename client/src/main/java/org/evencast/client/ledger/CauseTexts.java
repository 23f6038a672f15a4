package org.evencast.client.ledger;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.evencast.client.core.Cause;

/** Why a file was not delivered, in the words that the ledger and the log use. */
public final class CauseTexts {
  public static final String PACKET_LOSS = "packet loss beyond what parity could mend";
  public static final String RETENTION_PASSED = "retention passed at the server";
  public static final String HASH_MISMATCH = "the content did not match its hash";
  public static final String BAD_FRAME = "the compressed content was damaged, or beyond its limits";
  public static final String STREAM_ENDED = "the server's stream ended";
  public static final String NO_WAY_TO_ASK = "no catch-up and no return path";

  public static final String UNREADABLE = "unreadable at the server";
  public static final String SHORT_PACKETS_ONLY =
      "only short packets arrived: the path's MTU is too small";
  public static final String WENT_BACK = "the server went back to a state from before it was sent";

  public static final String NOT_RUNNING = "the station was not running";
  public static final String DATABASE_LIMIT = "the database limit was reached";
  static final String EXPIRED = "older than the channel's max-age";
  static final String WITHDRAWN = "withdrawn by the server's operator";
  public static final String FILTERED = "the subscription's patterns leave it out";
  public static final String EXISTS = "a file of that name exists, and is kept";
  public static final String PERMISSIONS_TAKEN = "it is a list of permissions, and no file";
  public static final String PERMISSIONS_REFUSED =
      "only 'evencast receive' keeps permissions and empty directories";
  static final String SUPERSEDED = "a version queued later arrived first";
  public static final String DUPLICATE = "a duplicate: another copy came first";
  public static final String COVERED = "a duplicate: this feed lost it, and another brought it";
  public static final String COVERED_SILENT =
      "a duplicate: this feed fell silent, and another brought it";
  static final String MISTAKEN = "it was taken for a duplicate, and no other copy stands for it";
  static final String REFETCH = "asked for again";

  private CauseTexts() {}

  public static String notRunning(Instant from, Instant to) {
    return NOT_RUNNING
        + " from %s to %s"
            .formatted(from.truncatedTo(ChronoUnit.SECONDS), to.truncatedTo(ChronoUnit.SECONDS));
  }

  static String unknown(long earlierEpoch) {
    return "the server began a new stream unheard, so it is unknown what it sent after the station last heard stream "
        + earlierEpoch;
  }

  public static String of(Cause cause) {
    return switch (cause) {
      case PACKET_LOSS -> PACKET_LOSS;
      case RETENTION_PASSED -> RETENTION_PASSED;
      case REPAIR_BUDGET -> "the station's repair budget was used up";
      case BEHIND -> "too far behind for repair by multicast";
      case INCOMPLETE_LIMIT -> "the limit of incomplete files was reached";
      case STAGING_LIMIT -> "the staging limit was reached";
      case MEMORY_LIMIT -> "the disk did not keep up";
      case HASH_MISMATCH -> HASH_MISMATCH;
      case BAD_FRAME -> BAD_FRAME;
      case DISK_ERROR -> "the disk could not be written";
      case STREAM_ENDED -> STREAM_ENDED;
    };
  }
}
