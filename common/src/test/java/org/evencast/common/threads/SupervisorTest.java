package org.evencast.common.threads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.evencast.common.host.SystemHost;
import org.evencast.common.host.Worker;
import org.evencast.common.metrics.Health;
import org.junit.jupiter.api.Test;

/** A read from an empty pipe stands for a disk that hangs. The test does the looking itself. */
class SupervisorTest {
  private final Health health = new Health();
  private final Supervisor supervisor = new Supervisor(health);

  @Test
  void namesAThreadThatHangsInAFileCallUntilItMovesAgain() throws IOException {
    Pipe pipe = Pipe.open();
    try (Pipe.SinkChannel sink = pipe.sink();
        Pipe.SourceChannel source = pipe.source()) {
      start("reader", () -> source.read(ByteBuffer.allocate(1)));
      until(() -> !isHealthyAfterLooks(1));
      assertThat(health.reasons())
          .singleElement()
          .asString()
          .startsWith("reader thread: stuck for over 10 s in SupervisorTest.")
          .endsWith("waiting for a disk");
      sink.write(ByteBuffer.allocate(1));
      until(() -> isHealthyAfterLooks(1));
    }
  }

  @Test
  void raisesNoAlarmForLongWorkThatMoves() throws IOException {
    Pipe pipe = Pipe.open();
    Semaphore taken = new Semaphore(0);
    try (Pipe.SinkChannel sink = pipe.sink()) {
      start(
          "hash",
          () -> {
            try (Pipe.SourceChannel source = pipe.source()) {
              while (source.read(ByteBuffer.allocate(1)) > 0) {
                taken.release();
              }
            }
            return 0;
          });
      for (int i = 0; i < 10; i++) {
        sink.write(ByteBuffer.allocate(1));
        taken.acquireUninterruptibly();
        assertThat(isHealthyAfterLooks(StallDetector.PATIENT_LOOKS - 1)).isTrue();
      }
    }
  }

  @Test
  void raisesNoAlarmForThreadsThatWaitForWorkOrTheNetwork() throws IOException {
    Semaphore work = new Semaphore(0);
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Thread idle = start("idle", () -> work.tryAcquire(1, TimeUnit.MINUTES));
      Thread accepting = start("accepting", socket::accept);
      until(() -> idle.getState() == Thread.State.TIMED_WAITING);
      until(() -> Arrays.toString(accepting.getStackTrace()).contains("Net.accept"));
      assertThat(isHealthyAfterLooks(3 * StallDetector.PATIENT_LOOKS)).isTrue();
    } finally {
      work.release();
    }
  }

  @Test
  void aLoopWithoutAPulseIsStuckHoweverItWaits() throws IOException {
    Semaphore never = new Semaphore(0);
    start(
        "packets",
        () -> {
          Supervisor.current().expectPulse(() -> 7);
          return never.tryAcquire(1, TimeUnit.MINUTES);
        });
    until(() -> !isHealthyAfterLooks(1));
    never.release();
    until(() -> isHealthyAfterLooks(1));
  }

  @Test
  void aFailureInAPoolReachesOnlyTheDaemonThatMadeThePool() throws IOException {
    Health other = new Health();
    Worker pool = supervisor.adopt(() -> SystemHost.INSTANCE.newWorker("stage", 1));
    new Supervisor(other).extend(() -> pool.execute(SupervisorTest::breakInvariant));
    awaitInternalError("IllegalStateException in the stage thread");
    assertThat(other.reasons()).isEmpty();
    pool.close();
  }

  @Test
  void aTimerDoesNotHideAFailure() throws IOException {
    Worker timer = supervisor.adopt(() -> SystemHost.INSTANCE.newWorker("timer", 1));
    timer.after(Duration.ofMillis(1), SupervisorTest::breakInvariant);
    awaitInternalError("IllegalStateException in the timer thread");
    timer.close();
  }

  @Test
  void aFutureThatIsFollowedDoesNotHideAFailure() throws IOException {
    CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
    CompletableFuture<Boolean> commit = new CompletableFuture<>();
    supervisor.extend(
        () -> {
          Supervisor.follow(cancelled.thenRun(() -> {}));
          Supervisor.follow(commit.thenRun(SupervisorTest::breakInvariant));
        });
    cancelled.cancel(false);
    assertThat(health.reasons()).isEmpty();
    commit.complete(true);
    awaitInternalError("IllegalStateException");
  }

  private static void breakInvariant() {
    throw new IllegalStateException("on purpose");
  }

  private void awaitInternalError(String what) {
    until(() -> !health.reasons().isEmpty());
    assertThat(isHealthyAfterLooks(1)).isFalse();
    assertThat(health.reasons()).singleElement().asString().startsWith("internal error: " + what);
  }

  private boolean isHealthyAfterLooks(int looks) {
    for (int i = 0; i < looks; i++) {
      supervisor.look();
    }
    return health.reasons().isEmpty();
  }

  private Thread start(String name, Callable<?> work) throws IOException {
    Thread thread = supervisor.adopt(() -> Threads.daemon(name, new FutureTask<>(work)));
    thread.start();
    return thread;
  }

  private static void until(Callable<Boolean> condition) {
    await()
        .atMost(Duration.ofSeconds(60))
        .dontCatchUncaughtExceptions()
        .pollInterval(Duration.ofMillis(5))
        .until(condition);
  }
}
