package org.evencast.bench.simhost;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.evencast.common.host.HostClock;
import org.evencast.common.net.Alarm;
import org.evencast.common.net.DatagramHandler;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.net.MulticastReceiver;
import org.evencast.common.net.MulticastSender;
import org.evencast.common.net.PacketLoop;
import org.evencast.common.net.SenderOptions;
import org.evencast.common.net.UnicastSocket;

/** A packet loop, whose tasks, alarms and datagrams all pass through one simulated thread. */
final class SimLoop implements PacketLoop {
  final SimProcess process;

  private final SimWorker thread;
  private final List<Alarm> alarms = new ArrayList<>();
  private final List<SimSocket> sockets = new ArrayList<>();
  private long wakeNs = Long.MAX_VALUE;

  SimLoop(SimProcess process, SimWorker thread) {
    this.process = process;
    this.thread = thread;
  }

  @Override
  public HostClock clock() {
    return process.clock();
  }

  @Override
  public void gatherReads() {}

  @Override
  public Alarm newAlarm(LongConsumer action) {
    Alarm alarm = new Alarm(action);
    alarms.add(alarm);
    return alarm;
  }

  @Override
  public void execute(Runnable task) {
    thread.execute(
        () -> {
          task.run();
          followAlarms();
        });
  }

  @Override
  public <T> T call(Supplier<T> task) {
    if (thread.isRunning()) {
      return task.get();
    }
    if (thread.isClosed()) {
      throw new RejectedExecutionException("the loop is closed");
    }
    CompletableFuture<T> result = CompletableFuture.supplyAsync(task, this);
    while (!result.isDone() && thread.runNext()) {
      process.requireAlive();
    }
    process.requireAlive();
    try {
      return result.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  @Override
  public MulticastSender openSender(
      GroupAddress group, SenderOptions options, DatagramHandler replies) {
    return open(process.world.network.freeAddress(process.machine), group.group(), replies);
  }

  @Override
  public MulticastReceiver join(GroupAddress group, String interfaceName, DatagramHandler handler) {
    return open(group.group(), group.group(), handler);
  }

  @Override
  public UnicastSocket openUnicast(DatagramHandler handler) {
    return openUnicast(process.world.network.freeAddress(process.machine), handler);
  }

  @Override
  public UnicastSocket openUnicast(int preferredPort, DatagramHandler handler) {
    return openUnicast(handler);
  }

  @Override
  public UnicastSocket openUnicast(InetSocketAddress local, DatagramHandler handler) {
    return open(local, local, handler);
  }

  @Override
  public UnicastSocket openUnicast(String interfaceName, boolean ipv6, DatagramHandler handler) {
    return openUnicast(handler);
  }

  @Override
  public void close() {
    thread.close();
    while (thread.runNext()) {
      process.requireAlive();
    }
    sockets.forEach(SimSocket::close);
  }

  private SimSocket open(
      InetSocketAddress local, InetSocketAddress group, DatagramHandler handler) {
    SimSocket socket = new SimSocket(this, local, group, handler);
    sockets.add(socket);
    process.world.network.bind(socket);
    return socket;
  }

  private void followAlarms() {
    long deadlineNs = Long.MAX_VALUE;
    for (Alarm alarm : alarms) {
      deadlineNs = Math.min(deadlineNs, alarm.deadlineNs());
    }
    if (deadlineNs < wakeNs) {
      long armedNs = deadlineNs;
      wakeNs = armedNs;
      process.world.events.after(Math.max(1000, armedNs - clock().nanos()), () -> ring(armedNs));
    }
  }

  private void ring(long armedNs) {
    if (armedNs == wakeNs) {
      execute(
          () -> {
            wakeNs = Long.MAX_VALUE;
            List.copyOf(alarms).forEach(alarm -> alarm.ringIfDue(clock().nanos()));
          });
    }
  }
}
