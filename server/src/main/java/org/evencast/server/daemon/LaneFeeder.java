package org.evencast.server.daemon;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.evencast.common.files.CrashPoints;
import org.evencast.common.files.FileNames;
import org.evencast.common.metrics.Counters;
import org.evencast.common.threads.Supervisor;
import org.evencast.server.core.Lane;
import org.evencast.server.core.Pass;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.store.ChannelStore;
import org.evencast.server.store.QueueState;
import org.evencast.server.store.QueueTransaction;
import org.evencast.server.store.SealedObject;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a channel's lanes filled from its queue. One {@link QueueTransaction} is under way at a
 * time, and whatever happens meanwhile goes into the next. Confined to the packet loop.
 */
final class LaneFeeder {
  private static final Logger LOG = LoggerFactory.getLogger(LaneFeeder.class);
  private static final Lane[] LANES = Lane.values();

  private enum Phase {
    IDLE,
    /** A round will start as soon as the core has returned. */
    SCHEDULED,
    COMMITTING,
    CLOSED
  }

  private final SendingRuntime runtime;
  private final ChannelStore store;
  private final StreamSenders senders;
  private final Counters<QueueCounter> counters;
  private final Supplier<ChannelConfig> config;
  private final Runnable onCommit;
  private QueueTransaction.News news = new QueueTransaction.News();
  private Phase phase = Phase.IDLE;
  private boolean stale;
  private boolean withdrawn;
  private volatile QueueState state;

  LaneFeeder(
      SendingRuntime runtime,
      ChannelStore store,
      StreamSenders senders,
      ChannelStore.Resumption resumed,
      Counters<QueueCounter> counters,
      Supplier<ChannelConfig> config,
      Runnable onCommit) {
    this.runtime = runtime;
    this.store = store;
    this.senders = senders;
    this.counters = counters;
    this.config = config;
    this.onCommit = onCommit;
    state = resumed.state();
    admit(resumed.passes());
  }

  /** The queue as of the latest round. Any thread may ask. */
  QueueState state() {
    return state;
  }

  void enqueue(List<SealedObject> objects) {
    news.sealed.addAll(objects);
    poke();
  }

  void progressed(Pass pass, int blocks) {
    news.progress.put(pass.object().stored(), blocks);
    poke();
  }

  void passed(Pass pass, boolean whole) {
    news.passed.put(pass.object().stored(), whole);
    if (pass.lane() == Lane.REPEAT) {
      counters.increment(QueueCounter.OBJECTS_REPEATED);
    } else if (whole) {
      counters.increment(QueueCounter.OBJECTS_SENT);
      counters.add(
          QueueCounter.FILES_SENT, pass.files().get(0).expired() ? 0 : pass.files().size());
    } else {
      counters.add(QueueCounter.FILES_UNREADABLE, pass.files().size());
      pass.files()
          .forEach(
              file ->
                  LOG.error(
                      "Channel {}: {} was not sent in full, because it could not be read",
                      store.stream().channel(),
                      FileNames.printable(file.name())));
    }
    CrashPoints.reach("server.passed");
    poke();
  }

  /** Someone else has changed the database. */
  void refresh() {
    stale = true;
    poke();
  }

  /** Declares that nothing can be repaired any more. */
  void withdraw() {
    withdrawn = true;
    admit(List.of());
  }

  /** Starts a round soon, if there is anything for it to do. */
  void poke() {
    if (phase == Phase.IDLE) {
      phase = Phase.SCHEDULED;
      runtime.loop.execute(this::startRound);
    }
  }

  /** Records what has happened so far, so that the next start sends none of it again. */
  void close() {
    phase = Phase.CLOSED;
    if (!news.isEmpty()) {
      Supervisor.follow(
          new QueueTransaction(store, config.get(), state, Map.of()).commit(news, runtime.signer));
    }
  }

  private void startRound() {
    if (phase == Phase.CLOSED) {
      return;
    }
    Map<Lane, Long> room = new EnumMap<>(Lane.class);
    if (!store.witness().hasLapsed()) {
      for (Lane lane : LANES) {
        room.put(lane, senders.room(lane));
      }
    }
    QueueTransaction round = new QueueTransaction(store, config.get(), state, room);
    if (news.isEmpty() && !stale && !round.isDue()) {
      phase = Phase.IDLE;
      return;
    }
    QueueTransaction.News told = news;
    news = new QueueTransaction.News();
    stale = false;
    phase = Phase.COMMITTING;
    // As a task of the loop's own, whose exceptions reach the supervisor; a future would hide them.
    Supervisor.follow(
        round
            .commit(told, runtime.signer)
            .handle(
                (result, error) -> {
                  runtime.loop.execute(() -> endRound(told, result, error));
                  return true;
                }));
  }

  private void endRound(
      QueueTransaction.News told, QueueTransaction.Result result, @Nullable Throwable error) {
    if (phase == Phase.CLOSED) {
      return;
    }
    if (error != null) {
      // The database waits out a bad disk by itself, so this is a fault in the round.
      phase = Phase.CLOSED;
      throw new IllegalStateException(
          "cannot update the queue of " + store.stream().channel(), error);
    }
    if (!told.sealed.isEmpty()) {
      CrashPoints.reach("server.recorded");
    }
    state = result.state();
    store.witness().noteNumbered(state.next().object());
    for (SealedObject object : told.sealed) {
      store.unrecorded().end(object.id());
      counters.add(QueueCounter.FILES_QUEUED, object.files());
    }
    if (result.expiredFiles() > 0) {
      CrashPoints.reach("server.expired");
      counters.add(QueueCounter.FILES_EXPIRED, result.expiredFiles());
    }
    admit(result.passes());
    phase = Phase.IDLE;
    poke();
    onCommit.run();
  }

  private void admit(List<Pass> passes) {
    long nowNs = runtime.clock.nanos();
    passes.forEach(pass -> senders.admit(pass, nowNs));
    senders.floors(state.passed(), withdrawn ? state.next() : state.retained());
  }
}
