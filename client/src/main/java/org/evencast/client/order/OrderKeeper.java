package org.evencast.client.order;

import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.evencast.client.settings.Limits;
import org.evencast.common.metrics.Metrics;
import org.evencast.common.net.Alarm;
import org.evencast.common.net.PacketLoop;

/** The timer, limits and counters that all {@link StreamOrder}s share. Confined to the loop. */
public final class OrderKeeper {
  /** A busy channel's heartbeats, which end most waits, come this often. */
  private static final long REVIEW_NS = Duration.ofMillis(50).toNanos();

  /** Waiting objects get this part of the limits, so that what they wait for finds room. */
  private static final int SHARE = 4;

  final PacketLoop loop;
  final AtomicLong timeouts = new AtomicLong();
  final AtomicLong overflows = new AtomicLong();

  private final Limits limits;
  private final Alarm alarm;
  private final Set<StreamOrder> busy = new LinkedHashSet<>();
  private final AtomicLong objects = new AtomicLong();
  private long bytes;

  public OrderKeeper(PacketLoop loop, Limits limits, Metrics metrics) {
    this.loop = loop;
    this.limits = limits;
    alarm = loop.newAlarm(this::review);
    metrics.gauge(
        "order_waiting_objects",
        "Complete files and bundles that in-order holds back.",
        objects::get);
    metrics.counter(
        "order_timeouts",
        "Files and bundles that were let go because the time of in-order was up.",
        timeouts::get);
    metrics.counter(
        "order_overflows",
        "Files and bundles that in-order let go early, since a quarter of a limit was in use.",
        overflows::get);
  }

  /** Reviews the stream until it says that it is idle. */
  void watch(StreamOrder stream) {
    busy.add(stream);
    alarm.wakeNoLaterThan(loop.clock().nanos() + REVIEW_NS);
  }

  void charge(int moreObjects, long moreBytes) {
    objects.addAndGet(moreObjects);
    bytes += moreBytes;
  }

  boolean isOverfull() {
    return objects.get() > limits.incompleteFiles() / SHARE
        || bytes > limits.staging().bytes() / SHARE;
  }

  private void review(long nowNs) {
    for (StreamOrder stream : List.copyOf(busy)) {
      stream.review(nowNs);
    }
    busy.removeIf(StreamOrder::isIdle);
    if (!busy.isEmpty()) {
      alarm.wakeAt(nowNs + REVIEW_NS);
    }
  }
}
