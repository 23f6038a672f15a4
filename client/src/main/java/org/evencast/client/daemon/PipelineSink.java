package org.evencast.client.daemon;

import java.time.Duration;
import org.evencast.client.core.Block;
import org.evencast.client.core.ObjectSink;
import org.evencast.client.ledger.PartialObject;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.client.pipeline.Incoming;
import org.evencast.client.publish.PublishOutcome;
import org.evencast.wire.Description;
import org.evencast.wire.WireException;
import org.jspecify.annotations.Nullable;

/** Carries one object's blocks from the core to the pipeline. Confined to the packet loop. */
final class PipelineSink implements ObjectSink {
  /** A younger object is cheaper to receive again than to keep account of. */
  private static final long CHECKPOINT_AGE_NS = Duration.ofMillis(500).toNanos();

  private enum Phase {
    RECEIVING,
    /** Complete, and held back by {@code in-order}. */
    WAITING,
    FINISHING
  }

  final long object;

  private final StreamStaging owner;
  private final StreamLedger ledger;
  final Incoming incoming;
  private final long startedNs;
  private @Nullable Description description;
  private byte @Nullable [] info;
  private boolean ledgerHasName;
  private boolean changedSinceCheckpoint;
  private Phase phase = Phase.RECEIVING;

  PipelineSink(
      StreamStaging owner,
      StreamLedger ledger,
      long object,
      Incoming incoming,
      @Nullable PartialObject resumed,
      long nowNs) {
    this.owner = owner;
    this.ledger = ledger;
    this.object = object;
    this.incoming = incoming;
    startedNs = nowNs;
    description = resumed == null ? null : descriptionOf(resumed);
    info = resumed == null ? null : resumed.info();
    if (description != null) {
      owner.order.described(incoming, description);
    }
  }

  static @Nullable Description descriptionOf(PartialObject partial) {
    try {
      return partial.info() == null ? null : Description.decode(partial.info());
    } catch (WireException e) {
      return null;
    }
  }

  @Override
  public void describe(Description description, byte[] info) {
    this.description = description;
    this.info = info;
    incoming.describe(description);
    owner.order.described(incoming, description);
    changedSinceCheckpoint = true;
  }

  @Override
  public void write(Block block) {
    changedSinceCheckpoint = true;
    owner.onLoop(
        incoming.write(block),
        written -> {
          block.release();
          if (!written && phase == Phase.RECEIVING) {
            owner.concluded(this, PublishOutcome.DISK_ERROR);
          }
        });
  }

  @Override
  public void finish() {
    if (description == null) {
      throw new IllegalStateException("an object was finished before it was described");
    }
    Description complete = description;
    phase = Phase.WAITING;
    owner.order.completed(
        incoming,
        complete,
        goOn -> {
          if (goOn) {
            publish(complete);
          } else {
            leave();
          }
        });
  }

  private void publish(Description complete) {
    phase = Phase.FINISHING;
    owner.onLoop(incoming.finish(complete), outcome -> owner.concluded(this, outcome));
    owner.beforeClosing(incoming.recorded(), recorded -> {});
  }

  @Override
  public void discard() {
    owner.drop(this);
    incoming.discard();
  }

  @Override
  public void leave() {
    if (isResumable()) {
      owner.drop(this);
      owner.beforeClosing(incoming.leave(info), stored -> stored.ifPresent(owner::pause));
    } else {
      discard();
    }
  }

  void checkpoint(long nowNs) {
    if (changedSinceCheckpoint && nowNs - startedNs >= CHECKPOINT_AGE_NS) {
      changedSinceCheckpoint = false;
      recordName();
      if (phase != Phase.FINISHING && isResumable()) {
        incoming.checkpoint(info);
      }
    }
  }

  /** An object that is published at once needs no row before that. A slow or failed one does. */
  void recordName() {
    if (description != null && !ledgerHasName) {
      ledgerHasName = true;
      ledger.described(description);
    }
  }

  /** A stock sender gives no hash, so nothing would show that a crash had damaged what was kept. */
  private boolean isResumable() {
    return ledger.id().epoch() != 0;
  }
}
