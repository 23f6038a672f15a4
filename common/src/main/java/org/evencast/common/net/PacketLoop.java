package org.evencast.common.net;

import java.net.InetSocketAddress;
import java.util.concurrent.Executor;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.evencast.common.host.HostClock;

/**
 * The one thread that owns a daemon's protocol state, its sockets and its alarms. An exception from
 * a task or an alarm is a broken invariant.
 */
public interface PacketLoop extends Executor, AutoCloseable {
  /** The clock of its alarms, and of the times that come with datagrams. */
  HostClock clock();

  /**
   * Rests for up to 2 ms after reading a few datagrams, so that an even flow costs hundreds of
   * wake-ups a second and not thousands. Not for a loop that paces or forwards packets.
   */
  void gatherReads();

  /** Asks that its thread go before the host's others, where the host allows that. */
  default void outrankOthers() {}

  /** Makes an alarm, not yet set, that calls {@code action} on the loop with the time. */
  Alarm newAlarm(LongConsumer action);

  /** Queues a task, from any thread. Once the loop is closed, tasks are discarded. */
  @Override
  void execute(Runnable task);

  /**
   * Runs a task on the loop and waits for its result, or its exception. It is for starting,
   * reloading, stopping and status; the work of delivery uses {@link #execute}.
   *
   * @throws RejectedExecutionException if the loop is closed
   */
  <T> T call(Supplier<T> task);

  /** As {@link #call}, for a task without a result. */
  default void run(Runnable task) {
    call(
        () -> {
          task.run();
          return true;
        });
  }

  MulticastSender openSender(GroupAddress group, SenderOptions options, DatagramHandler replies);

  MulticastReceiver join(GroupAddress group, String interfaceName, DatagramHandler handler);

  /** Opens a socket on any free port that reaches IPv4 and IPv6 hosts by the routing table. */
  UnicastSocket openUnicast(DatagramHandler handler);

  /** The same on this port, unless it is taken. */
  UnicastSocket openUnicast(int preferredPort, DatagramHandler handler);

  /** Opens a socket on the given address and port. */
  UnicastSocket openUnicast(InetSocketAddress local, DatagramHandler handler);

  /** Opens a socket on an interface's address, which it follows, and any free port. */
  UnicastSocket openUnicast(String interfaceName, boolean ipv6, DatagramHandler handler);

  /** Runs the tasks already queued, closes every socket and ends the thread. */
  @Override
  void close();
}
