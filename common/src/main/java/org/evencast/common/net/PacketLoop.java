package org.evencast.common.net;

import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.EventLoop;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.evencast.common.threads.Supervisor;
import org.evencast.common.threads.Threads;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one thread that owns a daemon's protocol state, its sockets and its alarms.
 *
 * <p>An exception from a task or an alarm is a broken invariant. It goes to the {@link Supervisor},
 * which also notices if the loop stops turning.
 */
public final class PacketLoop implements Executor, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PacketLoop.class);
  private static final int CLOSE_SECONDS = 5;
  private static final long WATCH_MS = 500;

  /** One arena that grows by a megabyte at a time; Netty's default has two for each core. */
  private static final ByteBufAllocator BUFFERS =
      new PooledByteBufAllocator(true, 0, 1, 8192, 7, 256, 64, false);

  private final Transport transport;
  private final AlarmedEventLoop loop;
  private final ReadBuffers readBuffers;
  private final LinkWatcher links;
  private final ScheduledExecutorService timer;

  /** Starts a loop on the preferred transport, in a thread of this name. */
  public PacketLoop(String name) {
    this(name, Transport.preferred());
  }

  public PacketLoop(String name, Transport transport) {
    this.transport = transport;
    readBuffers = new ReadBuffers(transport, BUFFERS);
    loop = new AlarmedEventLoop(name, transport, readBuffers::takeCount);
    loop.terminationFuture().addListener(ended -> readBuffers.release());
    links = new LinkWatcher(this);
    timer = Threads.timer(Threads.forNetty(name + "-watch"));
    var unused =
        timer.scheduleWithFixedDelay(this::watch, WATCH_MS, WATCH_MS, TimeUnit.MILLISECONDS);
  }

  public Transport transport() {
    return transport;
  }

  /**
   * Rests for up to 2 ms after reading a few datagrams, so that an even flow costs hundreds of
   * wake-ups a second and not thousands. Not for a loop that paces or forwards packets.
   */
  public void gatherReads() {
    loop.gatherReads();
  }

  /** Makes an alarm, not yet set, that calls {@code action} on the loop with the time. */
  public Alarm newAlarm(LongConsumer action) {
    Alarm alarm = new Alarm(action);
    loop.add(alarm);
    return alarm;
  }

  /** Queues a task, from any thread. Once the loop is closed, tasks are discarded. */
  @Override
  public void execute(Runnable task) {
    try {
      loop.execute(() -> runGuarded(task));
    } catch (RejectedExecutionException e) {
      LOG.debug("A task came after the packet loop had closed");
    }
  }

  /**
   * Runs a task on the loop and waits for its result, or its exception.
   *
   * @throws RejectedExecutionException if the loop is closed
   */
  public <T> T call(Supplier<T> task) {
    return inLoop() ? task.get() : loop.submit(task::get).syncUninterruptibly().getNow();
  }

  /** As {@link #call}, for a task without a result. */
  public void run(Runnable task) {
    if (inLoop()) {
      task.run();
    } else {
      loop.submit(task).syncUninterruptibly();
    }
  }

  public boolean inLoop() {
    return loop.inEventLoop();
  }

  /** Runs the tasks already queued, closes every socket and ends the thread. */
  @Override
  public void close() {
    if (loop.isShuttingDown()) {
      return;
    }
    timer.shutdown();
    execute(links::closeAll);
    var ended = loop.shutdownGracefully(0, CLOSE_SECONDS, TimeUnit.SECONDS);
    if (!inLoop()) {
      ended.awaitUninterruptibly(CLOSE_SECONDS, TimeUnit.SECONDS);
    }
  }

  EventLoop eventLoop() {
    return loop;
  }

  ByteBufAllocator buffers() {
    return BUFFERS;
  }

  ReadBuffers readBuffers() {
    return readBuffers;
  }

  LinkWatcher links() {
    return links;
  }

  /** On a thread that touches no disk, and that a stuck loop does not hold up. */
  private void watch() {
    Supervisor.current().review();
    links.poll();
  }

  private static void runGuarded(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      Threads.raise(e);
    }
  }
}
