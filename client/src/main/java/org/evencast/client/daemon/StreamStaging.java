package org.evencast.client.daemon;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.evencast.client.catchup.StreamAccess.Admission;
import org.evencast.client.catchup.StreamAccess.Refusal;
import org.evencast.client.catchup.StreamAccess.Slot;
import org.evencast.client.core.Cause;
import org.evencast.client.core.ObjectSink;
import org.evencast.client.core.ReceiverCore;
import org.evencast.client.core.Resume;
import org.evencast.client.core.Stream;
import org.evencast.client.ledger.PartialObject;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.client.order.OrderKeeper;
import org.evencast.client.order.StreamOrder;
import org.evencast.client.pipeline.Incoming;
import org.evencast.client.pipeline.Pipeline;
import org.evencast.client.publish.PublishOutcome;
import org.evencast.client.settings.Handling;
import org.evencast.common.net.PacketLoop;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Description;
import org.evencast.wire.Layout;
import org.jspecify.annotations.Nullable;

/**
 * One stream's objects in staging. Each is being received by multicast, is lent to catch-up, or
 * waits among the {@link PausedObjects}. Confined to the packet loop.
 */
final class StreamStaging {
  // Blocks of 256 kB, for an object of which multicast brought nothing.
  private static final int FETCHED_SEGMENT = 8192;
  private static final int FETCHED_BLOCK = 32;

  final StreamOrder order;
  private final Stream stream;
  private final StreamLedger ledger;
  private final Pipeline pipeline;
  private final PausedObjects paused;
  private final ReceiverCore receiver;
  private final PacketLoop loop;
  private final Map<Long, PipelineSink> sinks = new HashMap<>();
  private final Map<Long, PartialObject> resuming = new HashMap<>();
  private Path directory;

  /** Objects that are being left or published, and of which the ledger has yet to hear. */
  private int unrecorded;

  /** Set by {@link #close}. */
  private @Nullable Runnable closeLedger;

  StreamStaging(
      Stream stream,
      StreamLedger ledger,
      Path directory,
      Pipeline pipeline,
      PausedObjects paused,
      ReceiverCore receiver,
      OrderKeeper orders,
      PacketLoop loop) {
    order =
        new StreamOrder(
            orders,
            ledger,
            stream::status,
            () -> pipeline.subscriptions().sorting(ledger.id()).inOrder());
    this.stream = stream;
    this.ledger = ledger;
    this.directory = directory;
    this.pipeline = pipeline;
    this.paused = paused;
    this.receiver = receiver;
    this.loop = loop;
    pipeline.prepare(directory);
  }

  /** Sends the objects that begin from now on to another directory. */
  void redirect(Path next) {
    if (!next.equals(directory)) {
      directory = next;
      pipeline.prepare(next);
    }
  }

  Handling handling() {
    return pipeline.subscriptions().handling(ledger.id());
  }

  /** Whether the subscription wants the object. If not, the ledger records it as filtered. */
  boolean accepts(Description description) {
    if (description.isBundle() || handling().wants(description.name())) {
      return true;
    }
    ledger.described(description);
    ledger.filtered(description.position().file());
    return false;
  }

  /** Hands the core the paused objects that multicast still waits for. */
  Resume resume() {
    Ranges wanted = ledger.wanted();
    List<Resume.Partial> partials = new ArrayList<>();
    for (PartialObject partial : paused.between(ledger, 0, Long.MAX_VALUE)) {
      if (partial.object() >= ledger.next() || wanted.contains(partial.object())) {
        paused.take(ledger, partial.object());
        resuming.put(partial.object(), partial);
        partials.add(forCore(partial));
      }
    }
    return new Resume(ledger.next(), wanted, partials);
  }

  ObjectSink stage(long object, Layout layout) {
    PartialObject resumed = resuming.remove(object);
    Incoming incoming = pipeline.open(ledger, object, layout, directory, resumed);
    PipelineSink sink =
        new PipelineSink(this, ledger, object, incoming, resumed, loop.clock().nanos());
    sinks.put(object, sink);
    if (!paused.between(ledger, object, object + 1).isEmpty()) {
      // The object starts afresh in the same files.
      loop.execute(() -> paused.take(ledger, object));
    }
    return sink;
  }

  void checkpoint(long nowNs) {
    sinks.values().forEach(sink -> sink.checkpoint(nowNs));
  }

  /** Whether catch-up could ever stage the object. */
  boolean couldEverLend(Description description) {
    return receiver.couldEverHold(description.stagingBytes())
        && description.size() <= Layout.maxSize(FETCHED_SEGMENT, FETCHED_BLOCK);
  }

  /** Gives catch-up a place for an object, with what is stored of it, until {@link #takeBack}. */
  Admission lend(Description description) {
    long object = description.position().object();
    long size = description.size();
    if (isClosed() || sinks.containsKey(object)) {
      return Refusal.NOT_NOW;
    }
    PartialObject partial = paused.take(ledger, object);
    boolean reserved = receiver.reserve(description.stagingBytes());
    if (partial != null && (!reserved || partial.layout().size() != size)) {
      pipeline.remove(ledger, object);
      partial = null;
    }
    if (!reserved) {
      return Refusal.NOT_NOW;
    }
    Layout layout =
        partial != null ? partial.layout() : new Layout(size, FETCHED_SEGMENT, FETCHED_BLOCK);
    Incoming incoming = pipeline.open(ledger, object, layout, directory, partial);
    incoming.describe(description);
    order.described(incoming, description);
    return new Slot(
        object,
        incoming,
        layout,
        partial != null ? partial.blocks() : new Ranges(),
        description.stagingBytes());
  }

  /** {@code left} is what stays in staging for a later try. */
  void takeBack(Slot slot, @Nullable PartialObject left) {
    receiver.unreserve(slot.bytes());
    order.ended(slot.incoming(), false); // If it was published, the ledger will say so.
    if (left != null) {
      paused.keep(ledger, left);
    } else {
      // Multicast may have been slower to let go of it than catch-up was to start.
      paused.take(ledger, slot.object());
    }
  }

  void removePaused(long from, long to) {
    paused.remove(ledger, from, to);
  }

  /**
   * Follows the core's letting go of the stream. Files that are being published must be on record
   * before the ledger closes the stream, so {@code closeLedger} runs once they are.
   */
  void close(Runnable closeLedger) {
    order.close();
    this.closeLedger = closeLedger;
    closeLedgerIfIdle();
  }

  boolean isClosed() {
    return closeLedger != null;
  }

  /** Tells the core how an object has ended, unless it has let go of the object meanwhile. */
  void concluded(PipelineSink sink, PublishOutcome outcome) {
    order.ended(
        sink.incoming, outcome == PublishOutcome.SETTLED || outcome == PublishOutcome.REFUSED);
    if (!sinks.remove(sink.object, sink) || isClosed()) {
      return;
    }
    switch (outcome) {
      case SETTLED -> stream.settled(sink.object);
      case REFUSED -> stream.refused(sink.object);
      case MISMATCH -> spoil(sink, Cause.HASH_MISMATCH);
      case BAD_FRAME -> spoil(sink, Cause.BAD_FRAME);
      case DISK_ERROR -> spoil(sink, Cause.DISK_ERROR);
    }
  }

  private void spoil(PipelineSink sink, Cause cause) {
    sink.recordName();
    stream.spoiled(sink.object, cause);
  }

  /** The core has let go of an incomplete object. */
  void drop(PipelineSink sink) {
    order.ended(sink.incoming, false);
    sinks.remove(sink.object, sink);
    sink.recordName();
  }

  /** Keeps what a sink has left, unless the object has been begun again meanwhile. */
  void pause(PartialObject partial) {
    if (!sinks.containsKey(partial.object())) {
      paused.keep(ledger, partial);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The loop reports a task that throws.
  <T> void onLoop(CompletableFuture<T> answer, Consumer<T> then) {
    answer.thenAccept(value -> loop.execute(() -> then.accept(value)));
  }

  /** As {@link #onLoop}, and keeps the ledger's stream open until then. */
  <T> void beforeClosing(CompletableFuture<T> answer, Consumer<T> then) {
    unrecorded++;
    onLoop(
        answer,
        value -> {
          then.accept(value);
          unrecorded--;
          closeLedgerIfIdle();
        });
  }

  private void closeLedgerIfIdle() {
    if (closeLedger != null && unrecorded == 0) {
      closeLedger.run();
    }
  }

  private static Resume.Partial forCore(PartialObject partial) {
    return new Resume.Partial(
        partial.object(),
        partial.layout(),
        PipelineSink.descriptionOf(partial),
        partial.blocks(),
        partial.parked());
  }
}
