package org.evencast.bench.simhost;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import org.evencast.common.host.Worker;
import org.evencast.common.threads.Supervisor;
import org.jspecify.annotations.Nullable;

/**
 * Threads whose tasks start after a random delay. With several threads, tasks overtake each other.
 */
final class SimWorker implements Worker {
  private static final long USUAL_DELAY_NS = 200_000;
  private static final long RARE_DELAY_NS = 50_000_000;

  private final SimProcess process;
  private final World world;
  private final int threads;
  private final boolean mayUseDisk;
  private final Supervisor supervisor = Supervisor.current();
  private final Deque<Runnable> queue = new ArrayDeque<>();
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private boolean usesDisk;
  private boolean running;
  private boolean closed;
  private boolean turnScheduled;
  private long busyUntilNs;

  SimWorker(SimProcess process, int threads, boolean mayUseDisk) {
    this.process = process;
    this.threads = threads;
    this.mayUseDisk = mayUseDisk;
    world = process.world;
  }

  @Override
  public void execute(Runnable task) {
    if (!closed && process.isAlive()) {
      queue.add(task);
      scheduleTurn();
    }
  }

  @Override
  public Timer after(Duration delay, Runnable task) {
    return new SimTimer(task, null).set(delay);
  }

  @Override
  public Timer every(Duration pause, Runnable task) {
    return new SimTimer(task, pause).set(pause);
  }

  @Override
  public void close() {
    closed = true;
    noteIfEnded();
  }

  @Override
  public CompletableFuture<?> ended() {
    return ended;
  }

  boolean isRunning() {
    return running;
  }

  boolean isClosed() {
    return closed;
  }

  void noteDiskUse() {
    usesDisk = true;
    if (!mayUseDisk) {
      world.fail(
          "the packet loop of " + process.machine.name + " uses the disk in " + CallSite.here());
    }
  }

  /**
   * Runs a queued task at once. Returns false if there is none, or if one is on the stack already.
   */
  boolean runNext() {
    if (running || queue.isEmpty() || !process.isAlive()) {
      return false;
    }
    Runnable task = queue.remove();
    if (threads > 1 && !queue.isEmpty() && world.happens(0.25)) {
      Runnable overtaken = task;
      task = queue.remove();
      queue.addFirst(overtaken);
    }
    runNow(task);
    noteIfEnded();
    return true;
  }

  void runNow(Runnable task) {
    running = true;
    try {
      long waitedNs = process.run(this, () -> supervisor.extend(task::run));
      busyUntilNs = world.events.now() + waitedNs / threads;
    } catch (IOException | RuntimeException | AssertionError e) {
      process.broke(e);
    } finally {
      running = false;
    }
  }

  private void noteIfEnded() {
    if (closed && !running && queue.isEmpty()) {
      ended.complete(true);
    }
  }

  private void scheduleTurn() {
    if (!turnScheduled && !queue.isEmpty() && process.isAlive()) {
      turnScheduled = true;
      long longestNs = mayUseDisk && world.happens(0.02) ? RARE_DELAY_NS : USUAL_DELAY_NS;
      world.events.at(
          Math.max(world.events.now(), heldUntilNs()) + world.random.nextLong(longestNs),
          this::takeTurn);
    }
  }

  /** A thread that is awake works off what it finds, until it has to wait or is preempted. */
  private void takeTurn() {
    boolean more = true;
    while (more && heldUntilNs() <= world.events.now()) {
      more = runNext() && !world.happens(mayUseDisk ? 0.5 : 0.02);
    }
    turnScheduled = false;
    scheduleTurn();
  }

  private long heldUntilNs() {
    long diskNs = usesDisk ? process.machine.diskHangsUntilNs() : 0;
    return Math.max(busyUntilNs, Math.max(diskNs, process.pausedUntilNs()));
  }

  private final class SimTimer implements Timer {
    private final Runnable task;
    private final @Nullable Duration repeatAfter;
    private boolean cancelled;

    SimTimer(Runnable task, @Nullable Duration repeatAfter) {
      this.task = task;
      this.repeatAfter = repeatAfter;
    }

    Timer set(Duration delay) {
      if (delay.isZero() || delay.isNegative()) {
        execute(this::ring);
      } else {
        world.events.after(delay.toNanos(), () -> execute(this::ring));
      }
      return this;
    }

    @Override
    public void cancel() {
      cancelled = true;
    }

    private void ring() {
      if (!cancelled) {
        task.run();
        if (repeatAfter != null) {
          set(repeatAfter);
        }
      }
    }
  }
}
