package org.evencast.client.access;

import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.evencast.common.threads.Threads;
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
  private @Nullable Thread thread;
  private long restUntilNs = System.nanoTime();
  private boolean strangersTurn;
  private boolean closed;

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
    if (thread == null) {
      thread = Threads.daemon("verifier", this::run);
      thread.start();
    }
    notifyAll();
    return true;
  }

  @Override
  public synchronized void close() {
    closed = true;
    notifyAll();
  }

  private void run() {
    try {
      for (Check check = take(); check != null; check = take()) {
        long startNs = System.nanoTime();
        if (!check.work.getAsBoolean() && check.stranger != null) {
          rest(REST_FACTOR * (System.nanoTime() - startNs));
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void rest(long restNs) {
    restUntilNs = System.nanoTime() + restNs;
  }

  private synchronized @Nullable Check take() throws InterruptedException {
    while (!closed) {
      long restNs = strangers.isEmpty() ? Long.MAX_VALUE : restUntilNs - System.nanoTime();
      strangersTurn = restNs <= 0 && (proven.isEmpty() || !strangersTurn);
      if (strangersTurn) {
        Check check = strangers.remove();
        waiting.computeIfPresent(check.stranger, (sender, count) -> count == 1 ? null : count - 1);
        return check;
      }
      if (!proven.isEmpty()) {
        return proven.remove();
      }
      TimeUnit.NANOSECONDS.timedWait(this, restNs);
    }
    return null;
  }
}
