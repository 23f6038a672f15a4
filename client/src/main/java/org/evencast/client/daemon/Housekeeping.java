package org.evencast.client.daemon;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.evencast.client.ledger.OneCopyUpkeep;
import org.evencast.client.pipeline.Pipeline;
import org.evencast.common.net.Alarm;
import org.evencast.common.net.PacketLoop;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/** What the packet loop does once a second. At the start it also sees when the station is ready. */
final class Housekeeping {
  /** A station whose server is down is ready all the same. */
  private static final long LONGEST_START_NS = Duration.ofSeconds(2).toNanos();

  private static final long STARTING_TICK_NS = Duration.ofMillis(10).toNanos();
  private static final long TICK_NS = Duration.ofSeconds(1).toNanos();

  private final JoinedChannels channels;
  private final Latencies latencies;
  private final PausedObjects paused;
  private final Pipeline pipeline;
  private final Downtime downtime;
  private final OneCopyUpkeep oneCopy;
  private final Runnable watchArrivals;
  private final Alarm alarm;
  private long startedNs;

  /** Null once it has run. */
  private @Nullable Runnable onReady;

  Housekeeping(
      PacketLoop loop,
      JoinedChannels channels,
      Latencies latencies,
      PausedObjects paused,
      Pipeline pipeline,
      Downtime downtime,
      OneCopyUpkeep oneCopy,
      Runnable watchArrivals) {
    this.watchArrivals = watchArrivals;
    this.oneCopy = oneCopy;
    this.channels = channels;
    this.latencies = latencies;
    this.paused = paused;
    this.pipeline = pipeline;
    this.downtime = downtime;
    alarm = loop.newAlarm(this::tick);
  }

  void start(Runnable onReady, long nowNs) {
    this.onReady = onReady;
    startedNs = nowNs;
    tick(nowNs);
  }

  void stop() {
    alarm.cancel();
  }

  private void tick(long nowNs) {
    channels.tick(nowNs);
    List<ClientSnapshot.Joined> joined = channels.snapshot(nowNs);
    latencies.follow(joined, channels.subscriptions());
    if (oneCopy.isInUse()) {
      oneCopy.tick(silentFeeds(joined, nowNs));
    }
    paused.expire(nowNs);
    pipeline.probe();
    watchArrivals.run();
    downtime.renew(pipeline.chores());
    if (onReady != null && (channels.isSettled() || nowNs - startedNs > LONGEST_START_NS)) {
      onReady.run();
      onReady = null;
    }
    alarm.wakeAt(nowNs + (onReady == null ? TICK_NS : STARTING_TICK_NS));
  }

  /** A server that is heard in any stream of a channel may still serve the others. */
  private Predicate<StreamId> silentFeeds(List<ClientSnapshot.Joined> joined, long nowNs) {
    long silenceNs = GroupSocket.SILENCE.toNanos();
    Set<Long> heard =
        joined.stream()
            .flatMap(group -> group.streams().stream())
            .filter(stream -> stream.silentNs() < silenceNs)
            .map(stream -> stream.id().channelId())
            .collect(Collectors.toSet());
    return id -> nowNs - startedNs > silenceNs && !heard.contains(id.channelId());
  }
}
