package org.evencast.server.daemon;

import java.io.IOException;
import java.nio.file.Path;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.metrics.Health;
import org.evencast.common.units.ByteSize;
import org.evencast.server.store.StateDisk;

/** Reports a state disk that is nearly full. The janitor looks, and any thread may read. */
final class DiskWatch {
  private static final String SUBJECT = "state disk";

  private final StateDisk disk;
  private final Path state;
  private final Health health;
  private volatile long freeBytes;

  DiskWatch(StateDisk disk, Path state, Health health) {
    this.disk = disk;
    this.state = state;
    this.health = health;
    measure();
  }

  /** As last seen, so that a disk that hangs holds up no status. */
  long freeBytes() {
    return freeBytes;
  }

  /** For a node of a cluster, which keeps no files there. */
  void measure() {
    try {
      freeBytes = disk.freeBytes();
    } catch (IOException e) {
      freeBytes = 0;
    }
  }

  /** Returns whether retention should give way. */
  boolean look() {
    try {
      freeBytes = disk.freeBytes();
      if (!disk.isLow()) {
        health.clear(SUBJECT);
        return false;
      }
      health.report(
          SUBJECT,
          "it is nearly full, with "
              + new ByteSize(freeBytes)
              + " left, so sent files are not retained; free some space, or lower queue-size and retain-size");
      return true;
    } catch (IOException e) {
      freeBytes = 0;
      health.report(SUBJECT, DiskErrors.describe(state, e));
      return false;
    }
  }
}
