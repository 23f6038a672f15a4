package org.evencast.client.catchup;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import org.evencast.common.host.Host;
import org.evencast.common.host.HostClock;
import org.evencast.common.host.Worker;

/** The threads and the limits that all streams' catch-up shares. */
final class CatchUpWorkers implements AutoCloseable {
  static final int ATTEMPTS = 4;

  /** Enough to fill a long path with small objects, and few enough for a server to share. */
  static final int CONNECTIONS = 4;

  /** A wide window lets the publisher flush many objects together. */
  private static final int LARGEST_WINDOW = 64;

  /** Owns the fetchers, their attempts and the permits. It never waits for the network. */
  final Worker planner;

  /** Asks services for their lists of objects. */
  final Worker listers;

  /** Runs the steps of downloads. */
  final Worker downloaders;

  final Permits attempts = new Permits(ATTEMPTS);
  final Permits connections = new Permits(CONNECTIONS);

  /** How many objects an attempt may have between their request and their publishing. */
  final int window;

  final HostClock clock;
  final LongAdder fetchedBytes = new LongAdder();
  private volatile boolean stopping;

  /** Leaves at least half of the limit of incomplete files to live reception. */
  CatchUpWorkers(Host host, int incompleteFiles) {
    planner = host.newWorker("catch-up", 1);
    listers = host.newWorker("catch-up-list", ATTEMPTS);
    downloaders = host.newWorker("catch-up-download", CONNECTIONS);
    window = Math.max(1, Math.min(LARGEST_WINDOW, incompleteFiles / 2 / ATTEMPTS));
    clock = host.clock();
  }

  boolean isStopping() {
    return stopping;
  }

  /** Completes once no download is under way. It takes every connection, so none follows. */
  CompletableFuture<?> stop() {
    stopping = true;
    CompletableFuture<Boolean> idle = new CompletableFuture<>();
    planner.execute(
        () -> {
          for (int i = 1; i < CONNECTIONS; i++) {
            connections.take(() -> {});
          }
          connections.take(() -> idle.complete(true));
        });
    return idle;
  }

  @Override
  public void close() {
    stopping = true;
    planner.close();
    listers.close();
    downloaders.close();
  }
}
