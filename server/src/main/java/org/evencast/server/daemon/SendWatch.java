package org.evencast.server.daemon;

import java.util.concurrent.atomic.AtomicLong;
import org.evencast.common.host.HostClock;
import org.evencast.common.metrics.ArrivalWatch;
import org.evencast.common.threads.Supervisor;
import org.evencast.server.queue.QueueCounter;

/** Knows when a channel last sent a file, and tells the watch for {@code expect-every}. */
final class SendWatch {
  /** The latest objects, among which one has probably had a pass. */
  private static final int LOOK_BACK = 64;

  private final HostClock clock;
  private final Channel channel;
  private final ArrivalWatch arrivals;
  private final AtomicLong lastMs = new AtomicLong();
  private long files;

  SendWatch(HostClock clock, Channel channel, ArrivalWatch arrivals) {
    this.clock = clock;
    this.channel = channel;
    this.arrivals = arrivals;
    files = channel.files.get(QueueCounter.FILES_SENT);
    long from = Math.max(0, channel.queueState().next().object() - LOOK_BACK);
    Supervisor.follow(
        channel
            .store
            .database()
            .submit(
                sql ->
                    sql.queryLong(
                        "SELECT max(passed_us) FROM objects INDEXED BY numbered WHERE channel = ? AND number >= ?",
                        channel.store.key(),
                        from))
            .thenAccept(passedUs -> lastMs.compareAndSet(0, passedUs / 1000)));
  }

  /** 0 if it has sent none. Any thread may ask. */
  long lastSentMs() {
    return lastMs.get();
  }

  /** The timer's turn. */
  void tick() {
    long now = channel.files.get(QueueCounter.FILES_SENT);
    if (now != files) {
      files = now;
      lastMs.set(clock.millis());
      arrivals.arrived(ArrivalWatch.Source.channel(channel.config().name()));
    }
  }
}
