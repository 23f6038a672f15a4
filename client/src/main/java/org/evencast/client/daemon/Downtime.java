package org.evencast.client.daemon;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.evencast.client.ledger.CauseTexts;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Knows when the station was last not running, by a file whose time it renews while it runs. */
final class Downtime {
  private static final Logger LOG = LoggerFactory.getLogger(Downtime.class);

  private final Path file;
  private final InstantSource clock;
  private final long startedNs;
  private final @Nullable String cause;
  private final AtomicBoolean renewing = new AtomicBoolean();

  Downtime(Path state, InstantSource clock, long startedNs) {
    this.clock = clock;
    this.startedNs = startedNs;
    file = state.resolve("alive");
    long aliveMs = lastAliveMs(file);
    cause =
        aliveMs == 0 ? null : CauseTexts.notRunning(Instant.ofEpochMilli(aliveMs), clock.instant());
  }

  /**
   * The cause for files that passed meanwhile; null at a first start, and for a later subscription.
   */
  @Nullable String causeFor(long subscribedNs) {
    return subscribedNs == startedNs ? cause : null;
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
