package org.evencast.client.daemon;

import java.nio.file.Path;
import java.util.function.Consumer;
import org.evencast.client.access.StationKeys;
import org.evencast.client.catchup.CatchUp;
import org.evencast.client.core.Encounter;
import org.evencast.client.core.ReceiverCore;
import org.evencast.client.core.Stream;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.client.order.OrderKeeper;
import org.evencast.client.pipeline.Pipeline;
import org.evencast.client.publish.FileListener;
import org.evencast.common.net.PacketLoop;
import org.evencast.wire.Position;
import org.evencast.wire.Status;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/** Opens a newly heard stream in the ledger, and builds its driver. Confined to the packet loop. */
record StreamOpener(
    Ledger ledger,
    Pipeline pipeline,
    PausedObjects paused,
    ReceiverCore receiver,
    CatchUp catchUp,
    StationKeys keys,
    Downtime downtime,
    FileListener listener,
    OrderKeeper orders,
    PacketLoop loop) {
  /**
   * A stream that the core has heard, and that a subscription wants.
   *
   * @param start where its account begins, if its channel is new
   * @param subscribedNs when the station began to want it
   */
  record Heard(
      StreamId id,
      Stream stream,
      Position start,
      Encounter encounter,
      Path directory,
      long subscribedNs) {}

  /** Whether a signed status can only be from a recording. An unsigned one proves nothing. */
  boolean isReplayed(@Nullable Status status) {
    return keys.isTrusting() && status != null && ledger.isReplayed(status);
  }

  /** Null if the ledger cannot open the stream now. */
  @Nullable StreamDriver open(Heard heard, Consumer<StreamDriver> onClose) {
    StreamLedger account = ledger.open(heard.id, heard.start, heard.encounter);
    if (account == null) {
      return null;
    }
    Stream stream = heard.stream;
    StreamStaging staging =
        new StreamStaging(
            stream, account, heard.directory, pipeline, paused, receiver, orders, loop);
    CatchUpLink link =
        new CatchUpLink(stream, account, ledger::isCongested, staging, catchUp, keys, loop);
    Downtime.Gap gap = downtime.gapIn(heard.start, heard.encounter, heard.subscribedNs);
    LossRecorder losses = new LossRecorder(stream, account, listener, gap);
    return new StreamDriver(stream, account, ledger, staging, link, losses, loop, onClose);
  }
}
