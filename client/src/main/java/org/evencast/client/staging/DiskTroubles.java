package org.evencast.client.staging;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.host.HostClock;
import org.evencast.common.metrics.Health;

/** Reports destinations that cannot be written, and finds out when they can again. Thread-safe. */
public final class DiskTroubles {
  /** A nearly full disk passes the probe and fails a large file: that must not look healthy. */
  private static final long QUIET_NS = Duration.ofSeconds(3).toNanos();

  private static final int PROBE_BYTES = 65_536;

  private final HostClock clock;
  private final StagingAreas areas;
  private final Health health;
  private final Map<Path, Long> failedNs = new ConcurrentHashMap<>();

  public DiskTroubles(HostClock clock, StagingAreas areas, Health health) {
    this.clock = clock;
    this.areas = areas;
    this.health = health;
  }

  /** Notes that work for a destination failed at {@code path}. */
  public synchronized void report(Path destination, Path path, IOException error) {
    areas.forget(destination);
    failedNs.put(destination, clock.nanos());
    health.report(subject(destination), DiskErrors.describe(path, error));
  }

  public boolean isEmpty() {
    return failedNs.isEmpty();
  }

  /** Tries each troubled destination. This waits for the disk, so it belongs on a worker. */
  public void probe() {
    failedNs.forEach(
        (destination, sinceNs) -> {
          if (clock.nanos() - sinceNs > QUIET_NS && canWrite(destination)) {
            clear(destination, sinceNs);
          }
        });
  }

  private synchronized void clear(Path destination, long sinceNs) {
    if (failedNs.remove(destination, sinceNs)) {
      health.clear(subject(destination));
    }
  }

  private boolean canWrite(Path destination) {
    try {
      areas.mounts().require(destination);
      Path probe = areas.areaFor(destination).resolve("probe");
      try {
        Files.write(probe, new byte[PROBE_BYTES]);
      } finally {
        StagingAreas.delete(probe);
      }
      return Files.isWritable(destination);
    } catch (IOException e) {
      areas.forget(destination);
      return false;
    }
  }

  private static String subject(Path destination) {
    return "destination " + destination;
  }
}
