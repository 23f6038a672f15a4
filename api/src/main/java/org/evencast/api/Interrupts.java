package org.evencast.api;

/** A cancelled task closes its resources with its interrupt still set. */
final class Interrupts {
  private Interrupts() {}

  /** Runs a task whose waits must not end early, and keeps the interrupt for the caller. */
  static void deferDuring(Runnable task) {
    boolean interrupted = Thread.interrupted();
    try {
      task.run();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
