package org.evencast.client.access;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.evencast.common.host.Host;
import org.evencast.common.host.HostClock;
import org.evencast.common.host.Worker;
import org.jspecify.annotations.Nullable;

/**
 * Runs signature checks on one thread, within bounds. Those of senders that have proved themselves
 * keep their order, so no status overtakes the descriptions before it. Strangers wait in a second
 * queue, which rests after each failure: a forger cannot crowd out the server.
 */
final class SignatureChecks implements AutoCloseable {
  /** Several seconds of work. */
  static final int MAX_PROVEN = 4096;

  /** One for each channel that a station may join. */
  private static final int MAX_STRANGERS = 1024;

  static final int MAX_PER_STRANGER = 4;

  /** So that strangers' forgeries get a fifth of one core at most. */
  private static final int REST_FACTOR = 4;

  private record Check(@Nullable InetSocketAddress stranger, BooleanSupplier work) {}

  private final ArrayDeque<Check> proven = new ArrayDeque<>();
  private final ArrayDeque<Check> strangers = new ArrayDeque<>();
  private final Map<InetSocketAddress, Integer> waiting = new HashMap<>();
  private final Worker worker;
  private final HostClock clock;
  private Worker.@Nullable Timer endOfRest;
  private long restUntilNs;
  private boolean strangersTurn;
  private boolean working;

  SignatureChecks(Host host) {
    worker = host.newWorker("verifier", 1);
    clock = host.clock();
    restUntilNs = clock.nanos();
  }

  /**
   * Queues work that says whether a signature held. Returns false if there is no room.
   *
   * @param stranger the sender, unless it has proved itself
   */
  synchronized boolean offer(@Nullable InetSocketAddress stranger, BooleanSupplier work) {
    if (stranger == null
        ? proven.size() == MAX_PROVEN
        : strangers.size() == MAX_STRANGERS
            || waiting.getOrDefault(stranger, 0) == MAX_PER_STRANGER) {
      return false;
    }
    if (stranger != null) {
      waiting.merge(stranger, 1, Integer::sum);
    }
    (stranger == null ? proven : strangers).add(new Check(stranger, work));
    wake();
    return true;
  }

  @Override
  public void close() {
    worker.close();
  }

  private synchronized void wake() {
    if (!working) {
      working = true;
      worker.execute(this::runNext);
    }
  }

  private void runNext() {
    Check check = take();
    if (check != null) {
      long startNs = clock.nanos();
      if (!check.work.getAsBoolean() && check.stranger != null) {
        long endNs = clock.nanos();
        restUntilNs = endNs + REST_FACTOR * (endNs - startNs);
      }
      worker.execute(this::runNext);
    }
  }

  /** The two queues take turns. Null if there is nothing to do for now. */
  private synchronized @Nullable Check take() {
    long restNs = restUntilNs - clock.nanos();
    strangersTurn = !strangers.isEmpty() && restNs <= 0 && (proven.isEmpty() || !strangersTurn);
    if (strangersTurn) {
      Check check = strangers.remove();
      waiting.computeIfPresent(check.stranger, (sender, count) -> count == 1 ? null : count - 1);
      return check;
    }
    if (!proven.isEmpty()) {
      return proven.remove();
    }
    working = false;
    if (!strangers.isEmpty()) {
      if (endOfRest != null) {
        endOfRest.cancel();
      }
      endOfRest = worker.after(Duration.ofNanos(restNs), this::wake);
    }
    return null;
  }
}
