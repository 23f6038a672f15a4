package org.evencast.server.daemon;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.keys.WarmUp;
import org.evencast.common.metrics.ArrivalWatch;
import org.evencast.common.metrics.Health;
import org.evencast.common.metrics.Metrics;
import org.evencast.common.net.OutageException;
import org.evencast.common.threads.Supervisor;
import org.evencast.common.util.LogLimit;
import org.evencast.server.access.KeyKeeper;
import org.evencast.server.access.Pairings;
import org.evencast.server.access.Restriction;
import org.evencast.server.access.Roster;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.queue.QueueState;
import org.evencast.server.queue.Retention;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.QueuePolicy;
import org.evencast.server.settings.ServerConfig;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.ChannelStore;
import org.evencast.server.store.StoreRetention;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A daemon's channel with all that surrounds it: its feed, retention and metrics. */
final class ServedChannel {
  private static final Logger LOG = LoggerFactory.getLogger(ServedChannel.class);

  /** Lets retention keep up with a flood, and still leaves the other channels their turn. */
  private static final int MOST_STEPS = 16;

  /** A dead NFS server can hold the intake for good, and must not keep the daemon from stopping. */
  private static final Duration STOP_PATIENCE = Duration.ofSeconds(10);

  final Channel channel;
  final StationWatch stations;

  private final SendingRuntime runtime;
  private final ChannelFeed feed;
  private final StoreRetention retention;
  private final ReceiptCollector receipts;
  private final SendWatch sends;
  private final Health health;
  private final Metrics exported;
  private final LogLimit expiryWarnings = new LogLimit(1, Duration.ofMinutes(1));

  /** The commit of retention's latest step. */
  private CompletableFuture<?> removal = CompletableFuture.completedFuture(null);

  private long expiredLogged;
  private boolean closed;

  /** What all of a daemon's channels are given. */
  record Context(
      SendingRuntime runtime,
      Backing backing,
      Catalogue catalogue,
      Metrics metrics,
      Health health,
      Pairings pairings,
      ArrivalWatch arrivals) {}

  /** A channel's store, after the look through it that may take seconds. */
  record Recovered(
      ChannelConfig config, Backing.TakenUp takenUp, @Nullable Restriction restriction) {
    /** The rosters are read first, so that a bad one fails before any store is changed. */
    static List<Recovered> all(Context context, List<ChannelConfig> configs) throws IOException {
      List<Optional<Roster>> rosters = new ArrayList<>();
      for (ChannelConfig config : configs) {
        rosters.add(Optional.ofNullable(roster(config)));
      }
      List<Backing.TakenUp> taken = context.backing.takeUp(configs);
      List<Recovered> all = new ArrayList<>();
      for (int i = 0; i < configs.size(); i++) {
        Roster roster = rosters.get(i).orElse(null);
        Restriction restriction = roster == null ? null : restrict(context, taken.get(i), roster);
        all.add(new Recovered(configs.get(i), taken.get(i), restriction));
      }
      return all;
    }
  }

  ServedChannel(Context context, Recovered recovered) throws IOException {
    ChannelConfig config = recovered.config;
    runtime = context.runtime;
    health = context.health;
    Backing.TakenUp takenUp = recovered.takenUp;
    ReceiptCollector.markDay(
        takenUp.store(), takenUp.queue().state().next().file(), runtime.clock.millis());
    channel =
        Channel.open(
            runtime,
            takenUp.store(),
            config,
            takenUp.queue(),
            recovered.restriction,
            takenUp.counters(),
            takenUp.warm());
    try {
      feed = takenUp.feed().start(channel);
    } catch (IOException | RuntimeException e) {
      channel.close();
      throw e;
    }
    channel.onCommit(feed::queueChanged);
    feed.queueChanged();
    retention = new StoreRetention(channel.store, context.catalogue, channel.queueState());
    stations = new StationWatch(runtime.clock, channel, context.metrics);
    receipts = new ReceiptCollector(runtime, channel);
    sends = new SendWatch(runtime.clock, channel, context.arrivals);
    exported = ChannelMetrics.export(context.metrics, channel, feed, stations, sends);
    if (channel.restriction != null) {
      channel.restriction.keepKeys(
          () -> channel.config().access(), channel.sender, runtime.loop, runtime.workers.keys);
    }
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

  private static Restriction restrict(Context context, Backing.TakenUp channel, Roster roster)
      throws IOException {
    WarmUp.cipher();
    ChannelStore store = channel.store();
    return new Restriction(
        context.runtime.clock,
        new KeyKeeper(
            store.stream(),
            store.history().runMs(),
            channel.keys(),
            context.runtime.signer,
            context.pairings,
            context.runtime.clock.millis()),
        roster);
  }

  /** Does what depends on time alone. It never blocks. */
  void tick() {
    feed.tick();
    channel.tick();
    sends.tick();
  }

  /** Lets files expire or repeat on time. It never blocks. */
  void checkDeadlines() {
    QueueState queue = channel.queueState();
    if (queue.restingSinceUs() != QueueState.NONE || queue.oldestUs() != QueueState.NONE) {
      runtime.loop.execute(channel.feeder::offerRoom);
    }
  }

  /** The janitor's turn. */
  synchronized void tidy(ServerConfig config, boolean diskLow) {
    if (closed) {
      return;
    }
    stations.look(config.lossAlert(), config.expectedOn(channel.config().name()));
    receipts.store(config.history());
    logExpiry();
    release(config.history(), diskLow, MOST_STEPS);
  }

  /** Takes a step of retention, and the next once that is committed. */
  private synchronized void release(int history, boolean diskLow, int steps) {
    if (closed || steps == 0) {
      return;
    }
    try {
      if (removal.isDone()) {
        QueuePolicy policy = channel.config().policy();
        Optional<Retention.Step> step =
            retention.step(channel.queueState(), policy, history, diskLow, runtime.clock.micros());
        if (step.isPresent()) {
          removal = channel.feeder.queue.removed(step.get());
          Supervisor.follow(
              removal.thenRunAsync(
                  () -> release(history, diskLow, steps - 1), runtime.workers.janitor));
        }
      }
      feed.tidy(channel.queueState());
      health.clear(subject());
    } catch (OutageException e) {
      // The node reports its database and bucket, and the next turn tries again.
    } catch (IOException e) {
      health.report(subject(), channel.store.contents().describe(e));
    }
  }

  private void logExpiry() {
    long expired = channel.files.get(QueueCounter.FILES_EXPIRED);
    if (expired > expiredLogged && expiryWarnings.allows(runtime.clock.nanos())) {
      LOG.warn(
          "Channel {}: {} files expired at max-age; 'evencast files --state expired' names them",
          channel.config().name(),
          expired - expiredLogged);
      expiredLogged = expired;
    }
  }

  ServerSnapshot.ChannelView view() {
    QueueState queue = channel.queueState();
    return new ServerSnapshot.ChannelView(
        channel.config(),
        channel.store.stream(),
        channel.packets.snapshot(),
        channel.files.snapshot(),
        queue,
        channel.queueAge(),
        feed.isFull(),
        channel.stations());
  }

  private String subject() {
    return "store of channel " + channel.config().name();
  }

  synchronized void close() {
    closed = true;

    if (channel.restriction != null) {
      channel.restriction.close();
    }
    runtime.host.await(feed.stop(), STOP_PATIENCE);
    channel.close();
    stations.close();
    exported.withdraw();
    health.forget(subject());
  }
}
