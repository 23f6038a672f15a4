package org.evencast.client.daemon;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.evencast.client.catchup.Fetcher;
import org.evencast.client.core.Block;
import org.evencast.client.core.Cause;
import org.evencast.client.core.ObjectSink;
import org.evencast.client.core.Resume;
import org.evencast.client.core.Stream;
import org.evencast.client.core.StreamPort;
import org.evencast.client.ledger.PartialObject;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.client.pipeline.Incoming;
import org.evencast.client.publish.PublishOutcome;
import org.evencast.client.settings.Handling;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Description;
import org.evencast.wire.FileList;
import org.evencast.wire.Layout;
import org.evencast.wire.Lineage;
import org.evencast.wire.Status;
import org.evencast.wire.WireException;
import org.jspecify.annotations.Nullable;

/** Ties one of the core's streams to the pipeline and the ledger. Confined to the packet loop. */
final class StreamDriver implements StreamPort {
  /** A younger object is cheaper to receive again than to keep account of. */
  private static final long CHECKPOINT_AGE_NS = Duration.ofMillis(500).toNanos();

  private final Station station;
  private final StreamLedger ledger;
  private final Stream stream;
  private final Consumer<StreamDriver> onEnd;
  private final LossCauses causes;
  private final Fetcher fetcher;
  private final Map<Long, Sink> sinks = new HashMap<>();
  private final Map<Long, PartialObject> resuming = new HashMap<>();
  private Path directory;
  private List<Lineage.Ancestor> ancestors = List.of();
  private boolean attached = true;
  private boolean earlierWrittenOff;

  /** Objects that are being left or published. */
  private int unfinished;

  private @Nullable Runnable closeLedger;

  StreamDriver(
      Station station,
      StreamLedger ledger,
      Stream stream,
      LossCauses causes,
      Path directory,
      Consumer<StreamDriver> onEnd) {
    this.station = station;
    this.ledger = ledger;
    this.stream = stream;
    this.causes = causes;
    this.directory = directory;
    this.onEnd = onEnd;
    fetcher = station.catchUp().attach(ledger, new CatchUpLink(station, this));
    station.pipeline().prepare(directory);
  }

  StreamLedger ledger() {
    return ledger;
  }

  Path directory() {
    return directory;
  }

  boolean losesLongPackets() {
    return stream.losesLongPackets();
  }

  /** Whether catch-up may use the object's place in staging. */
  boolean isFree(long object) {
    return attached && !sinks.containsKey(object);
  }

  /** Catch-up cannot bring these objects, so they are asked for by NACK. */
  void wantAgain(long from, long to) {
    if (attached) {
      stream.wantAgain(from, to);
      ledger.wantAgain(from, to);
    }
  }

  /** Sends the objects that begin from now on to another directory. */
  void redirect(Path directory) {
    if (!directory.equals(this.directory)) {
      this.directory = directory;
      station.pipeline().prepare(directory);
    }
  }

  /** The ledger has given these objects up. */
  void forget(long from, long to) {
    stream.forget(from, to);
  }

  void checkpoint(long nowNs) {
    sinks.values().forEach(sink -> sink.checkpoint(nowNs));
  }

  /** Once every stream on the air has had time to be heard, gives up those that were not. */
  void writeOffUnheardStreams() {
    Status status = stream.status();
    if (!earlierWrittenOff && status != null && stream.isEstablished()) {
      earlierWrittenOff = true;
      station.ledger().writeOffEarlier(status);
    }
  }

  /** The core has let go of the stream, which may be heard again: nothing is given up. */
  void suspend() {
    detach(ledger::suspend);
  }

  @Override
  public Resume resume() {
    Ranges wanted = ledger.wanted();
    List<Resume.Partial> partials = new ArrayList<>();
    for (PartialObject partial : station.leftovers().between(ledger, 0, Long.MAX_VALUE)) {
      if (partial.object() >= ledger.next() || wanted.contains(partial.object())) {
        station.leftovers().take(ledger, partial.object());
        resuming.put(partial.object(), partial);
        partials.add(forCore(partial));
      }
    }
    station.loop().execute(this::keepUnresumed);
    return new Resume(ledger.next(), wanted, partials);
  }

  @Override
  public ObjectSink stage(long object, Layout layout) {
    Sink sink = new Sink(object, layout, resuming.remove(object));
    sinks.put(object, sink);
    if (!station.leftovers().between(ledger, object, object + 1).isEmpty()) {
      // The object starts afresh in the same files.
      station.loop().execute(() -> station.leftovers().take(ledger, object));
    }
    return sink;
  }

  @Override
  public boolean accepts(Description description) {
    if (description.isBundle() || handling().wants(description.name())) {
      return true;
    }
    ledger.described(description);
    ledger.filtered(description.position().file());
    return false;
  }

  @Override
  public void gaveUp(long from, long to, Cause cause) {
    causes.explain(from, to, cause, ledger::gaveUp);
    station.listener().gaveUp(ledger.id(), from, to, cause);
    if (!canCatchUp()) {
      station.loop().execute(() -> station.leftovers().remove(ledger, from, to));
    }
  }

  @Override
  public void advanced(Status status, long floor) {
    noteService();
    ledger.advanced(status, floor);
    if (!status.lineage().ancestors().equals(ancestors)) {
      ancestors = status.lineage().ancestors();
      station.ledger().settleAncestors(status);
    }
  }

  @Override
  public void listed(FileList page) {
    ledger.listed(page);
    Handling handling = handling();
    for (FileList.Entry entry : page.entries()) {
      if (!handling.wants(entry.name())) {
        ledger.filtered(entry.file());
        if (entry.first() && entry.last()) {
          station.loop().execute(() -> stream.forget(entry.object(), entry.object() + 1));
        }
      }
    }
  }

  @Override
  public boolean canCatchUp() {
    noteService();
    return fetcher.isWorking();
  }

  @Override
  public boolean isCongested() {
    return station.ledger().isCongested();
  }

  @Override
  public void ended() {
    detach(ledger::ended);
  }

  private Handling handling() {
    return station.pipeline().rules().handling(ledger.id());
  }

  private void noteService() {
    Status status = stream.status();
    if (status != null) {
      // A URL may stand for the sender's host, and a packet's source is not signed.
      InetSocketAddress signed = station.access().isTrusting() ? status.nackAddress() : null;
      fetcher.onStatus(
          status.catchUpUrl(),
          (signed != null ? signed : stream.senderAddress()).getAddress(),
          status.retained().object());
    }
  }

  private void keepUnresumed() {
    resuming.values().forEach(partial -> station.leftovers().keep(ledger, partial));
    resuming.clear();
  }

  private void detach(Runnable closeLedger) {
    if (attached) {
      attached = false;
      this.closeLedger = closeLedger;
      station.catchUp().detach(ledger);
      onEnd.accept(this);
      closeOnceIdle();
    }
  }

  /** Files that are being published must be on record before the ledger draws its line. */
  private void closeOnceIdle() {
    if (closeLedger != null && unfinished == 0) {
      closeLedger.run();
      closeLedger = null;
    }
  }

  private static Resume.Partial forCore(PartialObject partial) {
    Map<Integer, BitSet> parked = new HashMap<>();
    partial.parked().forEach((block, ids) -> parked.put(block, (BitSet) ids.clone()));
    return new Resume.Partial(
        partial.object(),
        partial.layout(),
        descriptionOf(partial),
        partial.blocks().copy(),
        parked);
  }

  private static @Nullable Description descriptionOf(@Nullable PartialObject partial) {
    try {
      return partial == null || partial.info() == null ? null : Description.decode(partial.info());
    } catch (WireException e) {
      return null;
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The loop reports a task that throws.
  private <T> void onLoop(CompletableFuture<T> answer, Consumer<T> then) {
    answer.thenAccept(value -> station.loop().execute(() -> then.accept(value)));
  }

  private final class Sink implements ObjectSink {
    private final long object;
    private final Incoming incoming;
    private final long startedNs = station.loop().clock().nanos();
    private @Nullable Description description;
    private byte @Nullable [] info;
    private boolean named;
    private boolean changed;
    private boolean finishing;

    Sink(long object, Layout layout, @Nullable PartialObject resumed) {
      this.object = object;
      incoming = station.pipeline().open(ledger, object, layout, directory, resumed);
      description = descriptionOf(resumed);
      info = resumed == null ? null : resumed.info();
    }

    @Override
    public void describe(Description description, byte[] info) {
      this.description = description;
      this.info = info;
      changed = true;
    }

    @Override
    public void write(Block block) {
      changed = true;
      onLoop(
          incoming.write(block),
          written -> {
            block.release();
            if (!written && !finishing) {
              answer(PublishOutcome.DISK_ERROR);
            }
          });
    }

    @Override
    public void finish() {
      if (description == null) {
        throw new IllegalStateException("an object was finished before it was described");
      }
      finishing = true;
      unfinished++;
      onLoop(incoming.finish(description), this::answer);
      onLoop(
          incoming.recorded(),
          recorded -> {
            unfinished--;
            closeOnceIdle();
          });
    }

    @Override
    public void discard() {
      end();
      incoming.discard();
    }

    @Override
    public void leave() {
      // Without a hash, nothing would show that a crash had damaged what was kept.
      if (ledger.id().epoch() == 0) {
        discard();
        return;
      }
      end();
      unfinished++;
      onLoop(incoming.leave(info), this::left);
    }

    private void left(Optional<PartialObject> partial) {
      if (!sinks.containsKey(object)) {
        partial.ifPresent(stored -> station.leftovers().keep(ledger, stored));
      }
      unfinished--;
      closeOnceIdle();
    }

    void checkpoint(long nowNs) {
      if (changed && nowNs - startedNs >= CHECKPOINT_AGE_NS) {
        changed = false;
        name();
        if (!finishing && ledger.id().epoch() != 0) {
          incoming.checkpoint(info);
        }
      }
    }

    private void answer(PublishOutcome outcome) {
      if (!sinks.remove(object, this) || !attached) {
        return;
      }
      if (outcome == PublishOutcome.SETTLED) {
        stream.settled(object);
      } else if (outcome == PublishOutcome.REFUSED) {
        stream.refused(object);
      } else {
        name();
        stream.spoiled(
            object, outcome == PublishOutcome.MISMATCH ? Cause.HASH_MISMATCH : Cause.DISK_ERROR);
      }
    }

    private void end() {
      sinks.remove(object, this);
      name();
    }

    private void name() {
      if (description != null && !named) {
        named = true;
        ledger.described(description);
      }
    }
  }
}
