package org.evencast.client.core;

import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.evencast.common.metrics.Counters;
import org.evencast.common.util.Buffers;
import org.evencast.common.util.TokenBucket;
import org.evencast.wire.Receipts;

/**
 * The receiving side of one station. The driver gives each {@link Session} its packets, and calls
 * {@link #poll} at the time that it last returned, or when woken.
 */
public final class ReceiverCore {
  static final long NEVER = Long.MAX_VALUE;

  private static final long TIDY_NS = 250_000_000;

  private final List<Session> sessions = new ArrayList<>();
  private final ReceiverResources resources;
  private long tidyNs = Long.MIN_VALUE;

  /** {@code wake} asks the driver to poll soon; it must not poll before it returns. */
  public ReceiverCore(
      ReceiverSettings settings, Buffers buffers, RandomGenerator random, Runnable wake) {
    resources =
        new ReceiverResources(
            settings,
            new StagingLimits(settings.maxIncomplete(), settings.maxStagingBytes()),
            new BlockMemory(buffers, settings.maxMemoryBytes()),
            new TokenBucket(1, 1, Long.MIN_VALUE / 2),
            random,
            wake,
            new ReceiptSenders(Receipts.tagOf(settings.stationId(), settings.stationName())));
  }

  /**
   * Follows a group.
   *
   * @param sinceNs files first sent after this time are this station's to receive
   * @param fromOldest whether a stream that is new to it starts at the oldest retained file instead
   */
  public Session join(
      SessionPort port, Counters<ClientCounter> counters, long sinceNs, boolean fromOldest) {
    Session session = new Session(port, resources, counters, sinceNs, fromOldest);
    sessions.add(session);
    resources.wake().run();
    return session;
  }

  /** Stops following a group. With {@code keep}, what has arrived stays staged for a later run. */
  public void leave(Session session, boolean keep) {
    sessions.remove(session);
    session.close(keep);
  }

  /** Sends the NACKs and reports that are due. Returns when to poll next. */
  public long poll(long nowNs) {
    if (nowNs >= tidyNs) {
      tidyNs = nowNs + TIDY_NS;
      resources.memory().stale(nowNs).forEach(block -> block.assembly.owner.park(block));
      sessions.forEach(session -> session.tidy(nowNs));
    }
    long dueNs = tidyNs;
    for (int i = 0; i < sessions.size(); i++) {
      dueNs = Math.min(dueNs, sessions.get(i).poll(nowNs));
    }
    return dueNs;
  }

  /** Takes a place in the limits for an object that is staged outside the core, if there is one. */
  public boolean reserve(long bytes) {
    boolean fits = resources.staging().obstacle(bytes) == null;
    if (fits) {
      resources.staging().charge(1, bytes, 0);
    }
    return fits;
  }

  /** Whether an object of this size would fit into empty staging. */
  public boolean couldEverHold(long bytes) {
    return resources.staging().couldEverHold(bytes);
  }

  public void unreserve(long bytes) {
    resources.staging().charge(-1, -bytes, 0);
  }

  public ReceiptSenders receipts() {
    return resources.receipts();
  }

  public int incomplete() {
    return resources.staging().count();
  }

  public long stagingBytes() {
    return resources.staging().bytes();
  }

  public long memoryBytes() {
    return resources.memory().used();
  }
}
