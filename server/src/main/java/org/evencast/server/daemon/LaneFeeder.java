package org.evencast.server.daemon;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.evencast.common.files.CrashPoints;
import org.evencast.common.files.FileNames;
import org.evencast.common.metrics.Counters;
import org.evencast.server.core.Lane;
import org.evencast.server.core.Pass;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.queue.QueueState;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.queue.SendQueue;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.store.ChannelStore;
import org.evencast.server.store.UnrecordedObjects;
import org.evencast.wire.FileList;
import org.evencast.wire.Position;
import org.evencast.wire.Status;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a channel's lanes filled: it tells the queue how much room they have and which passes are
 * over, and gives the core the passes that the queue has committed. Confined to the packet loop.
 */
final class LaneFeeder {
  private static final Logger LOG = LoggerFactory.getLogger(LaneFeeder.class);
  private static final Lane[] LANES = Lane.values();

  /** Any thread may use this. */
  final QueueWriter queue;

  private final SendingRuntime runtime;
  private final String channel;
  private final StreamSenders senders;
  private final Counters<QueueCounter> counters;
  private final Runnable onCommit;

  /** The objects of the passes that are under way, by id. */
  private final Map<Long, SealedObject> onAir = new HashMap<>();

  private final UnrecordedObjects unrecorded;

  /** Where the numbers stand that the core has been given. */
  private Position admitted = Position.START;

  private boolean offerScheduled;
  private boolean withdrawn;

  LaneFeeder(
      SendingRuntime runtime,
      ChannelStore store,
      StreamSenders senders,
      SendQueue loaded,
      Counters<QueueCounter> counters,
      Supplier<ChannelConfig> config,
      Runnable onCommit) {
    this.runtime = runtime;
    channel = store.stream().channel();
    this.senders = senders;
    unrecorded = store.unrecorded();
    this.counters = counters;
    this.onCommit = onCommit;
    queue = new QueueWriter(runtime, store, loaded, config, counters, this::onResult);
    admit(loaded.resumed(config.get().coding(), config.get().policy()), loaded.state());
  }

  /** The object with this id, if a pass of it is under way. */
  @Nullable SealedObject onAir(long id) {
    return onAir.get(id);
  }

  void progressed(Pass pass, int blocks) {
    queue.progressed(pass.object().stored(), blocks);
    offerRoom();
  }

  void passed(Pass pass, boolean whole) {
    if (pass.lane() == Lane.REPEAT) {
      counters.increment(QueueCounter.OBJECTS_REPEATED);
    } else if (whole) {
      counters.increment(QueueCounter.OBJECTS_SENT);
      counters.add(
          QueueCounter.FILES_SENT, pass.files().get(0).expired() ? 0 : pass.files().size());
    } else {
      counters.add(QueueCounter.FILES_UNREADABLE, pass.files().size());
      for (FileList.Entry file : pass.files()) {
        LOG.error(
            "Channel {}: {} was not sent in full, because it could not be read",
            channel,
            FileNames.printable(file.name()));
      }
    }
    CrashPoints.reach("server.passed");
    onAir.remove(pass.object().stored());
    queue.passed(pass.object().stored(), whole);
    offerRoom();
  }

  /** Declares that nothing can be repaired any more. */
  void withdraw() {
    withdrawn = true;
    admit(List.of(), queue.state());
  }

  /**
   * Has the queue look for work, as soon as the core has returned and can be asked for its room.
   */
  void offerRoom() {
    if (!offerScheduled) {
      offerScheduled = true;
      runtime.loop.execute(
          () -> {
            offerScheduled = false;
            declareUnnumbered();
            queue.offerRoom(room());
          });
    }
  }

  private void onResult(SendQueue.Result result) {
    admit(result.admissions(), result.state());
    queue.admitted(room());
    onCommit.run();
  }

  private void admit(List<SendQueue.Admission> admissions, QueueState state) {
    long nowNs = runtime.clock.nanos();
    for (SendQueue.Admission admission : admissions) {
      onAir.put(admission.object().id(), admission.object());
      senders.admit(admission.pass(), nowNs);
    }
    senders.floors(state.passed(), withdrawn ? state.next() : state.retained());
    senders.current.declarePaused(state.paused());
    if (!withdrawn) {
      admitted = state.next();
    }
    declareUnnumbered();
  }

  /**
   * Tells stations with {@code in-order} what is yet to come. An object enters the queue's state
   * before it leaves the unrecorded ones, so reading them in this order misses none.
   */
  private void declareUnnumbered() {
    long taken = unrecorded.oldest().orElse(Status.ALL_NUMBERED);
    QueueState state = queue.state();
    // A later commit may have numbered objects that the status does not count yet.
    if (state.next().equals(admitted)) {
      senders.current.declareUnnumbered(Math.min(taken, state.oldestId()));
    }
  }

  private Map<Lane, Long> room() {
    Map<Lane, Long> room = new EnumMap<>(Lane.class);
    for (Lane lane : LANES) {
      room.put(lane, senders.room(lane));
    }
    return room;
  }
}
