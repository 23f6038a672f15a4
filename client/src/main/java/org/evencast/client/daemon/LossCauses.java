package org.evencast.client.daemon;

import org.evencast.client.core.Cause;
import org.evencast.client.core.Encounter;
import org.evencast.client.core.Stream;
import org.evencast.client.ledger.CauseTexts;
import org.evencast.wire.Position;
import org.evencast.wire.Status;
import org.jspecify.annotations.Nullable;

/**
 * Finds the true cause for objects that the core gives up for lack of packets. Confined to the
 * packet loop.
 */
final class LossCauses {
  /** A server that is first heard later than this after the start was also out of reach. */
  private static final long PROMPT_NS = GroupSocket.SILENCE.toNanos();

  interface Sink {
    void gaveUp(long from, long to, String cause);
  }

  private final Stream stream;
  private final @Nullable String downtime;

  /** The objects before this were sent, wholly or in part, while the station was not running. */
  private final long downUntil;

  /**
   * Sets it up for a stream that has just been met.
   *
   * @param start where the stream stood, at least, when the station came up
   * @param sinceNs when the station began to want it
   */
  LossCauses(
      Stream stream,
      Downtime downtime,
      Position start,
      Encounter encounter,
      long sinceNs,
      long nowNs) {
    this.stream = stream;
    this.downtime = downtime.causeFor(sinceNs);
    Status status = encounter.status();
    boolean prompt = nowNs - sinceNs < PROMPT_NS;
    downUntil =
        this.downtime == null || status == null || encounter.witnessed()
            ? 0
            : prompt ? status.next().object() : start.object();
  }

  void explain(long from, long to, Cause cause, Sink sink) {
    if (cause != Cause.PACKET_LOSS) {
      sink.gaveUp(from, to, CauseTexts.of(cause));
      return;
    }
    long edge = Math.max(from, Math.min(to, downUntil));
    if (downtime != null && from < edge) {
      sink.gaveUp(from, edge, downtime);
    }
    if (edge < to) {
      sink.gaveUp(
          edge,
          to,
          stream.losesLongPackets() ? CauseTexts.SHORT_PACKETS_ONLY : CauseTexts.PACKET_LOSS);
    }
  }
}
