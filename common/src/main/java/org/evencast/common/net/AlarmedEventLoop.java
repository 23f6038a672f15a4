package org.evencast.common.net;

import io.netty.channel.IoHandlerContext;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.util.concurrent.RejectedExecutionHandlers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;
import org.evencast.common.files.Linux;
import org.evencast.common.threads.Supervisor;
import org.evencast.common.threads.Threads;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Netty's event loop, with alarms folded into its wait for I/O.
 *
 * <p>A scheduled task would cost a future and a heap operation for each of 4,000 wake-ups a second.
 * An alarm only shortens the timeout of the system call that the loop makes anyway.
 */
final class AlarmedEventLoop extends SingleThreadIoEventLoop {
  private static final Logger LOG = LoggerFactory.getLogger(AlarmedEventLoop.class);

  /** Netty would run queued tasks for a whole second before it read the sockets again. */
  private static final long TASK_QUANTUM_MS = 1;

  /** The JDK's selector counts in milliseconds, so it is not trusted with a shorter wait. */
  private static final long SELECTOR_GRAIN_NS = 1_000_000;

  /** While the loop sleeps in place of the selector it reads no socket, so it sleeps briefly. */
  private static final long NAP_NS = 200_000;

  /** The longest single wait. It keeps the loop's pulse going, and deadlines far from overflow. */
  private static final long LONGEST_WAIT_NS = 1_000_000_000;

  /** At 300 Mb/s this gathers 55 packets, which even Linux's default buffer holds. */
  private static final long GATHER_NS = 2_000_000;

  /** A turn that read this many was worth its wake-up, and more may be waiting. */
  private static final int BUSY_DATAGRAMS = 100;

  private final Transport transport;
  private final IntSupplier datagramsRead;
  private volatile boolean gathering;
  private final IoHandlerContext context = new Context();
  private volatile Alarm[] alarms = {};
  private final AtomicLong turns = new AtomicLong();
  private long waitNs;
  private long readNs;
  private boolean idle;

  /** {@code datagramsRead} counts those since it was last asked. */
  AlarmedEventLoop(String name, Transport transport, IntSupplier datagramsRead) {
    super(
        null,
        Threads.forNetty(name),
        transport.ioHandlers(),
        Integer.MAX_VALUE,
        RejectedExecutionHandlers.reject(),
        TASK_QUANTUM_MS);
    this.transport = transport;
    this.datagramsRead = datagramsRead;
  }

  void gatherReads() {
    gathering = true;
  }

  synchronized void add(Alarm alarm) {
    Alarm[] more = Arrays.copyOf(alarms, alarms.length + 1);
    more[more.length - 1] = alarm;
    alarms = more;
  }

  @Override
  protected void run() {
    removeTimerSlack();
    if (Linux.available()) {
      Linux.preferPromptWakeUps();
    }
    Supervisor.current().expectPulse(turns::getOpaque);
    try {
      super.run();
    } catch (RuntimeException | Error e) {
      Supervisor.raise(e); // Netty would only log it, and end the loop.
    }
  }

  @Override
  protected int runIo() {
    turns.setOpaque(turns.getPlain() + 1);
    int datagrams = datagramsRead.getAsInt();
    if (gathering && datagrams > 0) {
      gather(datagrams);
    }
    waitNs = nanosUntilAlarm();
    if (transport == Transport.NIO) {
      if (waitNs < 2 * SELECTOR_GRAIN_NS && idle && !hasTasks()) {
        LockSupport.parkNanos(Math.min(waitNs, NAP_NS));
      }
      waitNs = waitNs < 2 * SELECTOR_GRAIN_NS ? 0 : waitNs - SELECTOR_GRAIN_NS;
    }
    int handled = ioHandler().run(context);
    idle = handled == 0;
    for (Alarm alarm : alarms) {
      try {
        alarm.ringIfDue(System.nanoTime());
      } catch (RuntimeException | Error e) {
        Supervisor.raise(e);
      }
    }
    return handled;
  }

  /** Lets packets gather, but only in a steady flow: none would follow a lone heartbeat. */
  private void gather(int datagrams) {
    long nowNs = System.nanoTime();
    boolean flowing = nowNs - readNs < 5 * GATHER_NS;
    readNs = nowNs;
    if (flowing && datagrams < BUSY_DATAGRAMS && !hasTasks()) {
      LockSupport.parkNanos(Math.min(nanosUntilAlarm(), GATHER_NS));
    }
  }

  private long nanosUntilAlarm() {
    long nowNs = System.nanoTime();
    long soonestNs = nowNs + LONGEST_WAIT_NS;
    for (Alarm alarm : alarms) {
      soonestNs = Math.min(soonestNs, alarm.deadlineNs());
    }
    return soonestNs <= nowNs ? 0 : soonestNs - nowNs;
  }

  /** Linux lets each of a thread's timers ring 50 microseconds late, to save power. */
  private static void removeTimerSlack() {
    try {
      Path thread = Files.readSymbolicLink(Path.of("/proc/thread-self")).getFileName();
      Path slack = Path.of("/proc").resolve(thread).resolve("timerslack_ns");
      Files.writeString(slack, "1", StandardOpenOption.WRITE);
    } catch (IOException e) {
      LOG.debug("Timer slack stays as it is: {}", e.toString());
    }
  }

  /** Tells the transport how long it may wait: until a task or an alarm, whichever is first. */
  private final class Context implements IoHandlerContext {
    @Override
    public boolean canBlock() {
      return waitNs > 0 && !hasTasks() && !hasScheduledTasks();
    }

    @Override
    public long delayNanos(long nowNs) {
      return Math.min(waitNs, AlarmedEventLoop.this.delayNanos(nowNs));
    }

    @Override
    public long deadlineNanos() {
      // Epoll sets its timer afresh, from delayNanos, whenever this value differs from the last.
      return ticker().nanoTime();
    }
  }
}
