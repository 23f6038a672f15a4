package org.evencast.client.daemon;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.evencast.client.core.Encounter;
import org.evencast.client.ledger.CauseTexts;
import org.evencast.common.host.HostClock;
import org.evencast.wire.Position;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Knows when the station was last not running, by a file whose time it renews while it runs. */
final class Downtime {
  private static final Logger LOG = LoggerFactory.getLogger(Downtime.class);

  /** A server that is first heard later than this after the start was also out of reach. */
  private static final long PROMPT_NS = GroupSocket.SILENCE.toNanos();

  /** A stream's objects before {@code endObject} were sent while the station was not running. */
  record Gap(long endObject, String cause) {}

  /** When the last run ended; 0 if there was none. */
  final long aliveMs;

  private final Path file;
  private final HostClock clock;
  private final long startedNs;
  private final @Nullable String cause;
  private final AtomicBoolean renewing = new AtomicBoolean();

  Downtime(Path state, HostClock clock, long startedNs) {
    this.clock = clock;
    this.startedNs = startedNs;
    file = state.resolve("alive");
    aliveMs = lastAliveMs(file);
    cause =
        aliveMs == 0 ? null : CauseTexts.notRunning(Instant.ofEpochMilli(aliveMs), clock.instant());
  }

  /**
   * What a stream that has just been met sent during the downtime. Null at a first start, for a
   * later subscription, and for a stream that the station has heard begin.
   *
   * @param start where the stream stood, at least, when the station came up
   */
  @Nullable Gap gapIn(Position start, Encounter encounter, long subscribedNs) {
    if (cause == null
        || subscribedNs != startedNs
        || encounter.status() == null
        || encounter.witnessed()) {
      return null;
    }
    boolean prompt = clock.nanos() - startedNs < PROMPT_NS;
    return new Gap(prompt ? encounter.horizon() : start.object(), cause);
  }

  /** About once a second. */
  void renew(Executor worker) {
    if (renewing.compareAndSet(false, true)) {
      worker.execute(this::touch);
    }
  }

  private void touch() {
    try {
      if (Files.notExists(file)) {
        Files.createFile(file);
      }
      Files.setLastModifiedTime(file, FileTime.from(clock.instant()));
    } catch (IOException e) {
      LOG.debug("Cannot renew {}, so the next downtime will seem longer", file, e);
    }
    renewing.set(false);
  }

  /** 0 if it has never run, or the file cannot be read. */
  private static long lastAliveMs(Path file) {
    try {
      return Files.getLastModifiedTime(file).toMillis();
    } catch (IOException e) {
      return 0;
    }
  }
}
