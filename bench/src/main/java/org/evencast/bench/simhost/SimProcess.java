package org.evencast.bench.simhost;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;
import org.evencast.bench.simdisk.DiskUser;
import org.evencast.bench.simdisk.DiskView;
import org.evencast.common.host.Host;
import org.evencast.common.host.HostClock;
import org.evencast.common.host.Services;
import org.evencast.common.host.Worker;
import org.evencast.common.http.HttpHandler;
import org.evencast.common.http.HttpLimits;
import org.evencast.common.http.HttpServer;
import org.evencast.common.net.PacketLoop;
import org.jspecify.annotations.Nullable;

/**
 * One run of a daemon. Each of its tasks runs to its end at one instant, unless the process dies in
 * the middle. What the task would have waited for delays its thread's next one.
 */
public final class SimProcess implements Host {
  /** A start that has waited so long for its disk is ended, as an operator would end it. */
  private static final long LONGEST_WAIT_NS = Duration.ofMinutes(2).toNanos();

  /** A piece of the daemon's work. */
  public interface Task {
    void run() throws IOException;
  }

  /** Unwinds the stack of a process that has died. Whatever catches it can do no more harm. */
  private static final class Death extends Error {
    private static final long serialVersionUID = 1;

    Death() {
      super("the process has died", null, false, false);
    }
  }

  public final DiskView files;

  final Machine machine;
  final World world;

  private final Runnable onEnd;
  private final RandomGenerator random;
  private final long bootNs;
  private final Clock clock = new Clock();
  private final List<SimWorker> workers = new ArrayList<>();
  private boolean alive = true;
  private int depth;
  private @Nullable SimWorker thread;
  private long waitedNs;
  private long pausedUntilNs;
  private long stepsLeft = Long.MAX_VALUE;
  private final Set<String> flushedAt = new HashSet<>();
  private int fatalPlace;

  SimProcess(Machine machine, Runnable onEnd) {
    this.machine = machine;
    this.onEnd = onEnd;
    world = machine.world;
    random = world.random.split();
    bootNs = -random.nextLong(1L << 50);
    files = new DiskView(machine.disk, new DiskCalls());
  }

  public boolean isAlive() {
    return alive;
  }

  /** Runs something on the process's main thread, and throws what that throws. */
  public void run(Task task) throws IOException {
    run(null, task);
  }

  /** As {@code kill -9}. */
  public void kill() {
    if (alive) {
      alive = false;
      finishIfDead();
    }
  }

  /** Kills it in the middle of its work, at the so-manyth step that changes its disk. */
  public void killAfter(int steps) {
    stepsLeft = steps;
  }

  /**
   * Kills it just before a flush, at the so-manyth place in its code that flushes. Counting calls
   * would favour the places that flush many directories.
   */
  public void killBeforeFlush(int places) {
    flushedAt.clear();
    fatalPlace = places;
  }

  /** As when a virtual machine is suspended. */
  public void pause(long untilNs) {
    pausedUntilNs = untilNs;
  }

  @Override
  public HostClock clock() {
    return clock;
  }

  @Override
  public RandomGenerator random() {
    return random;
  }

  @Override
  public int cores() {
    return 2;
  }

  @Override
  public Worker newWorker(String name, int threads) {
    return newThreads(threads, true);
  }

  @Override
  public PacketLoop newLoop(String name) {
    return new SimLoop(this, newThreads(1, false));
  }

  @Override
  public HttpServer serve(
      String name, InetSocketAddress address, HttpLimits limits, HttpHandler handler) {
    return world.web.serve(this, address, handler);
  }

  @Override
  public HttpURLConnection request(URI url) throws IOException {
    return new SimRequest(this, url);
  }

  @Override
  public Services services() {
    return world.services.seenBy(this);
  }

  @Override
  public Process launch(List<String> words) {
    requireAlive();
    return machine.launch(words);
  }

  @Override
  public Path sharedMemory() throws IOException {
    requireAlive();
    return machine.sharedMemory();
  }

  /** Lets the process's other threads work off their queues. No time passes, so no timer rings. */
  @Override
  public boolean await(CompletableFuture<?> future, Duration patience) {
    boolean progress = true;
    while (progress && !future.isDone()) {
      progress = false;
      for (SimWorker worker : List.copyOf(workers)) {
        progress |= worker.runNext();
      }
      requireAlive();
    }
    return future.isDone();
  }

  /** Runs a task as one of its threads, and returns how long that has had to wait. */
  long run(@Nullable SimWorker as, Task task) throws IOException {
    if (!alive) {
      return 0;
    }
    SimProcess outer = world.switchTo(this);
    SimWorker outerThread = thread;
    long before = waitedNs;
    thread = as;
    depth++;
    world.trace(depth);
    try {
      task.run();
    } catch (IOException | RuntimeException | Error e) {
      if (alive) {
        throw e;
      }
    } finally {
      depth--;
      thread = outerThread;
      world.switchTo(outer);
    }
    long waited = waitedNs - before;
    waitedNs = before;
    finishIfDead();
    return waited;
  }

  /** An invariant of the daemon's own is broken. */
  void broke(Throwable failure) {
    world.fail("internal error at " + machine.name, failure);
  }

  void spend(long nanos) {
    waitedNs += nanos;
  }

  /** The world's time, with what the task at hand has waited. */
  long ownTimeNs() {
    return world.events.now() + waitedNs;
  }

  /** Comes before each call to a disk or a server, and after a commit. It may be the last. */
  void step(boolean changes) {
    if (alive && changes && --stepsLeft <= 0) {
      world.note(machine.name + " dies in " + CallSite.here());
      alive = false;
    }
    requireAlive();
  }

  long pausedUntilNs() {
    return pausedUntilNs;
  }

  /** The process's own reading of the world's time. */
  long nanosAt(long worldNs) {
    return worldNs - bootNs;
  }

  void requireAlive() {
    if (!alive) {
      throw new Death();
    }
  }

  /** Ends it without a word to anybody. */
  void vanish() {
    alive = false;
    files.close();
  }

  private SimWorker newThreads(int threads, boolean mayUseDisk) {
    SimWorker worker = new SimWorker(this, threads, mayUseDisk);
    workers.add(worker);
    return worker;
  }

  private void finishIfDead() {
    if (!alive && depth == 0 && files.isOpen()) {
      files.close();
      onEnd.run();
    }
  }

  private final class Clock implements HostClock {
    @Override
    public long nanos() {
      return nanosAt(world.events.now());
    }

    @Override
    public Instant instant() {
      return machine.timeOfDay();
    }

    @Override
    public void sleep(Duration pause) {
      spend(pause.toNanos());
      alive &= waitedNs < LONGEST_WAIT_NS;
      requireAlive();
    }
  }

  private final class DiskCalls implements DiskUser {
    @Override
    public void step(boolean changesDisk) {
      SimProcess.this.step(changesDisk);
      if (thread != null) {
        thread.noteDiskUse();
      }
      if (changesDisk) {
        world.trace(-1);
      }
      machine.letOthersRun();
    }

    @Override
    public long nowNs() {
      return ownTimeNs();
    }

    @Override
    public void spend(long nanos) {
      SimProcess.this.spend(nanos);
    }

    @Override
    public boolean happens(double probability) {
      return world.happens(probability);
    }

    @Override
    public boolean skipsFlush() {
      String place = CallSite.here();
      boolean skips = machine.skipsFlush.test(place);
      if (flushedAt.add(place) && flushedAt.size() == fatalPlace) {
        killAfter(1);
      }
      return skips;
    }

    @Override
    public boolean skipsFlushOf(String database) {
      return machine.skipsFlush.test(database);
    }
  }
}
