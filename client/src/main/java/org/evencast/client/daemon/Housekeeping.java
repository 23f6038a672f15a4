package org.evencast.client.daemon;

import java.time.Duration;
import org.evencast.client.pipeline.Pipeline;
import org.evencast.common.net.Alarm;
import org.evencast.common.net.PacketLoop;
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
      Downtime downtime) {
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
    latencies.follow(channels.snapshot(nowNs), channels.subscriptions());
    paused.expire(nowNs);
    pipeline.probe();
    downtime.renew(pipeline.chores());
    if (onReady != null && (channels.isSettled() || nowNs - startedNs > LONGEST_START_NS)) {
      onReady.run();
      onReady = null;
    }
    alarm.wakeAt(nowNs + (onReady == null ? TICK_NS : STARTING_TICK_NS));
  }
}
