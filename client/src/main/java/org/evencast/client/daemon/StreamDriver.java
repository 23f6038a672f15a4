package org.evencast.client.daemon;

import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.evencast.client.core.Cause;
import org.evencast.client.core.ObjectSink;
import org.evencast.client.core.Resume;
import org.evencast.client.core.SendTimeline;
import org.evencast.client.core.Stream;
import org.evencast.client.core.StreamPort;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.client.settings.Handling;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Description;
import org.evencast.wire.FileList;
import org.evencast.wire.Layout;
import org.evencast.wire.Lineage;
import org.evencast.wire.Status;

/**
 * Answers one of the core's streams. Its objects go to {@link StreamStaging}, what it gives up to
 * {@link LossRecorder}, and its progress to the ledger. Confined to the packet loop.
 */
final class StreamDriver implements StreamPort {
  private final Stream stream;
  private final StreamLedger ledger;
  private final Ledger stationLedger;
  private final StreamStaging staging;
  private final CatchUpLink catchUp;
  private final LossRecorder losses;
  private final Executor loop;
  private final Consumer<StreamDriver> onClose;
  private List<Lineage.Ancestor> ancestors = List.of();

  StreamDriver(
      Stream stream,
      StreamLedger ledger,
      Ledger stationLedger,
      StreamStaging staging,
      CatchUpLink catchUp,
      LossRecorder losses,
      Executor loop,
      Consumer<StreamDriver> onClose) {
    this.stream = stream;
    this.ledger = ledger;
    this.stationLedger = stationLedger;
    this.staging = staging;
    this.catchUp = catchUp;
    this.losses = losses;
    this.loop = loop;
    this.onClose = onClose;
  }

  Stream stream() {
    return stream;
  }

  StreamLedger ledger() {
    return ledger;
  }

  StreamStaging staging() {
    return staging;
  }

  @Override
  public Resume resume() {
    return staging.resume();
  }

  @Override
  public ObjectSink stage(long object, Layout layout) {
    return staging.stage(object, layout);
  }

  @Override
  public boolean accepts(Description description) {
    return staging.accepts(description);
  }

  @Override
  public void gaveUp(long from, long to, Cause cause) {
    losses.gaveUp(from, to, cause);
    if (!canCatchUp()) {
      loop.execute(() -> staging.removePaused(from, to));
    }
  }

  @Override
  public void advanced(Status status, long floor) {
    catchUp.followStatus();
    ledger.advanced(status, floor);
    if (!status.lineage().ancestors().equals(ancestors)) {
      ancestors = status.lineage().ancestors();
      stationLedger.settleEarlier(status);
    }
  }

  @Override
  public void stillGivenUp(Ranges objects) {
    ledger.stillGivenUp(objects);
  }

  @Override
  public void timed(SendTimeline news) {
    ledger.timed(news);
  }

  @Override
  public void listed(FileList page) {
    ledger.listed(page);
    Handling handling = staging.handling();
    for (FileList.Entry entry : page.entries()) {
      if (!handling.wants(entry.name())) {
        ledger.filtered(entry.file());
        boolean isWholeObject = entry.first() && entry.last();
        if (isWholeObject) {
          loop.execute(() -> stream.forget(entry.object(), entry.object() + 1));
        }
      }
    }
  }

  @Override
  public boolean canCatchUp() {
    catchUp.followStatus();
    return catchUp.isWorking();
  }

  @Override
  public boolean isCongested() {
    return stationLedger.isCongested();
  }

  @Override
  public boolean isCatchingUp() {
    return catchUp.hasWork();
  }

  @Override
  public void suspended() {
    close(ledger::suspend);
  }

  @Override
  public void ended() {
    close(ledger::ended);
  }

  private void close(Runnable closeLedger) {
    catchUp.close();
    onClose.accept(this);
    staging.close(closeLedger);
  }
}
