package org.evencast.server.daemon;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.keys.WarmUp;
import org.evencast.common.metrics.CounterKind;
import org.evencast.common.metrics.Counters;
import org.evencast.common.metrics.Health;
import org.evencast.common.metrics.Metrics;
import org.evencast.common.threads.Supervisor;
import org.evencast.server.access.KeyKeeper;
import org.evencast.server.access.Pairings;
import org.evencast.server.access.Restriction;
import org.evencast.server.access.Roster;
import org.evencast.server.inbox.InboxWatcher;
import org.evencast.server.intake.Intake;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.LossAlertConfig;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.ChannelStore;
import org.evencast.server.store.QueueState;
import org.evencast.server.store.Shelf;
import org.evencast.server.store.StoreRetention;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A daemon's channel with all that surrounds it: intake, retention and metrics. */
final class ServedChannel {
  private static final Logger LOG = LoggerFactory.getLogger(ServedChannel.class);

  /** Lets retention keep up with a flood, and still leaves the other channels their turn. */
  private static final int MOST_STEPS = 16;

  private static final long EXPIRY_LOG_NS = TimeUnit.MINUTES.toNanos(1);

  final Channel channel;
  final StationWatch stations;

  private final Engine engine;
  private final Intake intake;
  private final StoreRetention retention;
  private final Health health;
  private final List<Metrics.Registration> exported;
  private final Runnable stopKeys;
  private long expiredLogged;
  private long expiredLoggedNs = System.nanoTime() - EXPIRY_LOG_NS;
  private boolean closed;

  /** What all of a daemon's channels are given. */
  record Context(
      Engine engine,
      String server,
      InboxWatcher watcher,
      Catalogue catalogue,
      Metrics metrics,
      Health health,
      Pairings pairings) {}

  /** A channel's store, after the look through it that may take seconds. */
  record Recovered(
      ChannelConfig config,
      ChannelStore store,
      List<Shelf.Entry> unrecorded,
      @Nullable Restriction restriction) {
    static Recovered of(Context context, ChannelConfig config) throws IOException {
      Roster roster = roster(config);
      try {
        ChannelStore store =
            context.engine.store.channel(context.server, config.name(), config.coding().stock());
        return new Recovered(
            config,
            store,
            store.recover(),
            roster == null ? null : restrict(context, store, roster));
      } catch (IOException e) {
        throw new IOException(
            "Cannot open the store of channel "
                + config.name()
                + ": "
                + DiskErrors.describe(context.engine.store.directory(), e),
            e);
      }
    }
  }

  ServedChannel(Context context, Recovered recovered) throws IOException {
    ChannelConfig config = recovered.config;
    engine = context.engine;
    health = context.health;
    channel = Channel.open(engine, recovered.store, config, recovered.restriction);
    try {
      intake =
          Intake.start(
              channel.store,
              recovered.unrecorded,
              channel,
              context.watcher,
              engine.workers.intake,
              health);
    } catch (IOException | RuntimeException e) {
      channel.close();
      throw e;
    }
    channel.onCommit(intake::queueChanged);
    intake.queueChanged();
    retention = new StoreRetention(channel.store, context.catalogue);
    stations = new StationWatch(channel, context.metrics);
    exported = ChannelMetrics.export(context.metrics, channel, intake, stations);
    stopKeys = channel.restriction == null ? () -> {} : keepKeys(channel.restriction);
  }

  private static @Nullable Roster roster(ChannelConfig config) throws IOException {
    Path stations = config.access().stations();
    if (stations == null) {
      return null;
    }
    try {
      return Roster.read(stations);
    } catch (IOException e) {
      throw new IOException(
          "channel " + config.name() + ": stations: " + DiskErrors.describe(stations, e), e);
    }
  }

  private static Restriction restrict(Context context, ChannelStore store, Roster roster)
      throws IOException {
    WarmUp.cipher();
    Path keys = Files.createDirectories(context.engine.store.directory().resolve("keys"));
    return new Restriction(
        new KeyKeeper(
            store.stream(), store.history().runMs(), keys, context.engine.signer, context.pairings),
        roster);
  }

  /** Does what depends on time alone. It never blocks. */
  void tick() {
    intake.tick();
    channel.tick();
  }

  private Runnable keepKeys(Restriction restriction) {
    return ServerWorkers.every(
        engine.workers.keys,
        250,
        () -> restriction.tick(channel.config().access(), channel.sender, engine.loop));
  }

  /** Lets files expire or repeat on time. It never blocks. */
  void checkDeadlines() {
    QueueState queue = channel.feeder.state();
    if (queue.restingSinceUs() != QueueState.NONE || queue.oldestUs() != QueueState.NONE) {
      engine.loop.execute(channel.feeder::poke);
    }
  }

  /** The janitor's turn. */
  synchronized void tidy(int history, LossAlertConfig lossAlert, boolean diskLow) {
    if (closed) {
      return;
    }
    stations.look(lossAlert);
    logExpiry();
    try {
      release(history, diskLow);
      retention.mark(channel.feeder.state());
      health.clear(subject());
    } catch (IOException e) {
      health.report(subject(), DiskErrors.describe(channel.store.shelf().directory(), e));
    }
  }

  private void release(int history, boolean diskLow) throws IOException {
    for (int step = 0; step < MOST_STEPS; step++) {
      CompletableFuture<?> commit =
          retention
              .step(channel.feeder.state(), channel.config().policy(), history, diskLow)
              .orElse(null);
      if (commit == null) {
        return;
      }
      Supervisor.follow(commit.thenRunAsync(channel.feeder::refresh, engine.loop));
      // A commit that is slow, as on a full disk, ends the turn: the next step finds it under way.
      commit
          .handle((result, error) -> true)
          .completeOnTimeout(false, 200, TimeUnit.MILLISECONDS)
          .join();
    }
  }

  private void logExpiry() {
    long expired = channel.files.get(QueueCounter.FILES_EXPIRED);
    if (expired > expiredLogged && System.nanoTime() - expiredLoggedNs >= EXPIRY_LOG_NS) {
      LOG.warn(
          "Channel {}: {} files expired at max-age; 'evencast files --state expired' names them",
          channel.config().name(),
          expired - expiredLogged);
      expiredLogged = expired;
      expiredLoggedNs = System.nanoTime();
    }
  }

  ServerSnapshot.ChannelView view() {
    QueueState queue = channel.feeder.state();
    return new ServerSnapshot.ChannelView(
        channel.config(),
        channel.store.stream(),
        values(channel.packets),
        values(channel.files),
        queue,
        queue.age(),
        intake.isFull(),
        channel.stations());
  }

  private static <E extends Enum<E> & CounterKind> Map<E, Long> values(Counters<E> counters) {
    Map<E, Long> values = new LinkedHashMap<>();
    counters.kinds().forEach(kind -> values.put(kind, counters.get(kind)));
    return values;
  }

  private String subject() {
    return "store of channel " + channel.config().name();
  }

  synchronized void close() {
    closed = true;
    stopKeys.run();
    if (channel.restriction != null) {
      channel.restriction.close();
    }
    intake.close();
    channel.close();
    stations.close();
    exported.forEach(Metrics.Registration::close);
    health.forget(subject());
  }
}
