package org.evencast.bench.histories;

import java.util.EnumSet;

/** What may go wrong in a history. {@link Mischief} brings each about. */
enum Fault {
  LOSS,
  DAMAGE,
  DUPLICATION,
  REORDERING,
  PARTITION,
  KILL(2),
  POWER_CUT(4),
  /** A kill just before a flush, a new start, and a power cut before that has flushed much. */
  KILL_THEN_POWER_CUT(2),
  RESTART,
  PAUSE,
  FULL_DISK,
  READ_ONLY_DISK,
  FAILING_DISK,
  LOST_WRITES,
  SLOW_DISK,
  HUNG_DISK,
  UNMOUNTED_DISK,
  WRONG_CLOCK,
  // After the next three a file may rightly arrive twice, which would hide other faults if they
  // were common.
  RESTORED_STATION(0.4),
  RESTORED_SERVER(0.4),
  LOST_DATABASE(0.2),
  RELOAD,
  KEY_CHANGE(2),

  /** An operator pauses a channel, and withdraws, expedites and resends files. */
  ORDERS(3),

  LYING_CACHE,
  /** A station's command, bucket or broker is away, slow or flaky, or refuses files. */
  FAILING_TARGET(2),
  /** The server reboots so often that its earlier streams must take turns on the air. */
  REBOOT_STORM(0.05),
  // The rest befall only a cluster.
  HANDOVER(2),
  /** A node dies, and returns with an empty state and empty inboxes. */
  LOST_NODE(2),
  CUT_FROM_DATABASE(2),
  CUT_FROM_BUCKET,
  /** The database or the bucket. So too for the next two. */
  STORE_AWAY,
  STORE_SLOW,
  /** Calls fail, some of them after they have taken effect. */
  STORE_FLAKY(2),
  BUCKET_FULL,
  /** Or its failover to a synchronous replica. */
  DATABASE_RESTART,
  LAGGING_REPLICA(0.6);

  /** How likely a history is to have it, beside the others. */
  final double weight;

  Fault() {
    this(1);
  }

  Fault(double weight) {
    this.weight = weight;
  }

  boolean befalls(boolean cluster) {
    return cluster
        ? !EnumSet.of(RESTORED_SERVER, LOST_DATABASE, REBOOT_STORM).contains(this)
        : compareTo(HANDOVER) < 0;
  }
}
