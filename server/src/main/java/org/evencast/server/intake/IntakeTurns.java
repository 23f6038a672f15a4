package org.evencast.server.intake;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.evencast.common.host.HostClock;
import org.evencast.common.host.Worker;

/** Says when an intake takes its next turn. However often it is woken, one turn waits at most. */
final class IntakeTurns {
  private enum Phase {
    /** The inbox may already call, and the intake is not set up yet. */
    STARTING,
    /** No turn waits. One may be running. */
    IDLE,
    SCHEDULED,
    STOPPED
  }

  private final AtomicReference<Phase> phase = new AtomicReference<>(Phase.STARTING);
  private final HostClock clock;
  private final Worker timer;
  private final SerialExecutor executor;
  private final Runnable turn;
  private volatile long restUntilNs;

  IntakeTurns(HostClock clock, IntakePools pools, Runnable turn) {
    this.clock = clock;
    this.turn = turn;
    timer = pools.timer();
    executor = new SerialExecutor(pools.small());
    restUntilNs = clock.nanos();
  }

  void start() {
    schedule(Phase.STARTING);
  }

  void wake() {
    schedule(Phase.IDLE);
  }

  /** A turn that is asked for from now on waits until then. */
  void restUntil(long timeNs) {
    restUntilNs = timeNs;
  }

  boolean isStopped() {
    return phase.get() == Phase.STOPPED;
  }

  /** The result completes once no turn runs. */
  CompletableFuture<?> stop() {
    phase.set(Phase.STOPPED);
    return executor.close();
  }

  private void schedule(Phase from) {
    if (phase.compareAndSet(from, Phase.SCHEDULED)) {
      long restNs = restUntilNs - clock.nanos();
      if (restNs > 0) {
        timer.after(Duration.ofNanos(restNs), () -> executor.execute(this::run));
      } else {
        executor.execute(this::run);
      }
    }
  }

  private void run() {
    if (phase.compareAndSet(Phase.SCHEDULED, Phase.IDLE)) {
      turn.run();
    }
  }
}
