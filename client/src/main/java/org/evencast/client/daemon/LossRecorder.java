package org.evencast.client.daemon;

import org.evencast.client.core.Cause;
import org.evencast.client.core.Stream;
import org.evencast.client.ledger.CauseTexts;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.client.publish.FileListener;
import org.jspecify.annotations.Nullable;

/**
 * Tells the ledger and the listeners what one stream has given up. Where the core knows only that
 * packets were lacking, it finds the true cause. Confined to the packet loop.
 */
record LossRecorder(
    Stream stream, StreamLedger ledger, FileListener listener, Downtime.@Nullable Gap downtime) {
  void gaveUp(long from, long to, Cause cause) {
    if (cause == Cause.PACKET_LOSS) {
      recordPacketLoss(from, to);
    } else {
      ledger.gaveUp(from, to, CauseTexts.of(cause));
    }
    listener.gaveUp(ledger.id(), from, to, cause);
  }

  private void recordPacketLoss(long from, long to) {
    long rest = from;
    if (downtime != null && from < Math.min(to, downtime.endObject())) {
      rest = Math.min(to, downtime.endObject());
      ledger.gaveUp(from, rest, downtime.cause());
    }
    if (rest < to) {
      ledger.gaveUp(
          rest,
          to,
          stream.losesLongPackets() ? CauseTexts.SHORT_PACKETS_ONLY : CauseTexts.PACKET_LOSS);
    }
  }
}
