package org.evencast.server.store;

import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.evencast.common.host.HostClock;
import org.evencast.common.units.ByteSize;

/**
 * Keeps the server from filling its own disk. Without room for a commit it could neither send nor
 * release anything, and would wait for good. Thread-safe.
 */
public final class StateDisk {
  /** The reserve; on a small disk, a twentieth of it. */
  private static final long RESERVE_BYTES = 1_000_000_000;

  /** A copy that found no room is tried again sooner than this. */
  private static final long WANTED_NS = TimeUnit.SECONDS.toNanos(3);

  private final HostClock clock;
  private final FileStore disk;
  private volatile long refusedNs;

  public StateDisk(HostClock clock, Path directory) throws IOException {
    this.clock = clock;
    refusedNs = clock.nanos() - WANTED_NS;
    disk = Files.getFileStore(directory);
  }

  public long freeBytes() throws IOException {
    return disk.getUsableSpace();
  }

  /** Whether retention should give way: the reserve is broken into, or a copy waits for room. */
  public boolean isLow() throws IOException {
    return freeBytes() < reserveBytes() || clock.nanos() - refusedNs < WANTED_NS;
  }

  /** Whether so many bytes can be added without breaking into the reserve. */
  public boolean canSpare(long bytes) throws IOException {
    return reserveBytes() == 0 || freeBytes() - bytes >= reserveBytes();
  }

  /** Throws unless so many bytes can be added and still leave half of the reserve. */
  public void requireRoom(long bytes) throws IOException {
    // Some filesystems, such as ramfs, report a size of nothing.
    if (reserveBytes() > 0 && freeBytes() - bytes < reserveBytes() / 2) {
      refusedNs = clock.nanos();
      throw new IOException(
          "the state disk is too full to take these "
              + new ByteSize(bytes)
              + "; they wait for room");
    }
  }

  private long reserveBytes() throws IOException {
    return Math.min(RESERVE_BYTES, disk.getTotalSpace() / 20);
  }
}
