package org.evencast.server.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.host.Host;
import org.evencast.common.host.HostClock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells a restart from a return to an earlier state. A state directory cannot know that it has been
 * restored, so what each channel has numbered, and when it last ran, is also kept in shared memory,
 * which no backup or snapshot of a disk holds and which outlasts the process. Thread-safe.
 */
public final class RestartWitness {
  /**
   * After a longer absence a spare may have stood in. Stations keep a silent stream open for 10 s,
   * so within this they go on with it whatever they have heard meanwhile.
   */
  static final long LONGEST_ABSENCE_MS = 8000;

  private static final Logger LOG = LoggerFactory.getLogger(RestartWitness.class);
  private static final long STALE_MS = Duration.ofMinutes(10).toMillis();
  private static final int EPOCH = 0;
  private static final int NUMBERED = 8;
  private static final int TIME = 16;
  private static final int BYTES = 24;

  /** Stands in the place of the time. */
  private static final long ARRIVED = -1;

  /** What was last noted of a channel, and how long ago. */
  record Testimony(long epoch, long numbered, long ageMs) {}

  private final HostClock clock;
  private final @Nullable Path directory;
  private final Set<Entry> entries = new HashSet<>();
  private long tickMs;
  private long tickNs;
  private boolean ticking;

  private RestartWitness(HostClock clock, @Nullable Path directory) {
    this.clock = clock;
    tickMs = clock.millis();
    tickNs = clock.nanos();
    this.directory = directory;
  }

  /** One that remembers nothing, so that every start begins new streams. */
  public static RestartWitness none(HostClock clock) {
    return new RestartWitness(clock, null);
  }

  public static RestartWitness inSharedMemory(Host host) {
    try {
      Path directory = host.sharedMemory();
      sweep(directory, host.clock().millis() - STALE_MS);
      return new RestartWitness(host.clock(), directory);
    } catch (IOException | UnsupportedOperationException e) {
      LOG.info("Cannot use shared memory, so each start begins new streams: {}", e.toString());
      return none(host.clock());
    }
  }

  /**
   * Once a second. A longer pause, as in a machine that was restored with its memory, lapses every
   * entry.
   */
  public synchronized void tick() {
    ticking = true;
    notePause();
    entries.forEach(entry -> entry.memory.putLong(TIME, tickMs));
  }

  /** Takes up a channel's entry, with what an earlier run has left in it. */
  Entry open(Path state, long channelId) {
    ByteBuffer memory = ByteBuffer.allocate(BYTES);
    if (directory != null) {
      Path file =
          directory.resolve(
              UUID.nameUUIDFromBytes((state + " " + channelId).getBytes(UTF_8)).toString());
      try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
        // Written first: a store into a page for which there is no room would kill the process.
        channel.read(memory, 0);
        channel.write(memory.clear(), 0);
        memory = channel.map(FileChannel.MapMode.READ_WRITE, 0, BYTES);
      } catch (IOException e) {
        LOG.info(
            "Cannot use {}, so the next start begins a new stream", DiskErrors.describe(file, e));
      }
    }
    return new Entry(memory);
  }

  private void notePause() {
    long nowMs = clock.millis();
    long nowNs = clock.nanos();
    if (ticking
        && Math.max(Math.abs(nowMs - tickMs), (nowNs - tickNs) / 1_000_000) > LONGEST_ABSENCE_MS) {
      entries.clear();
    }
    tickMs = nowMs;
    tickNs = nowNs;
  }

  private static void sweep(Path directory, long staleMs) throws IOException {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(directory)) {
      for (Path file : files) {
        try {
          if (Files.getLastModifiedTime(file).toMillis() < staleMs
              && ByteBuffer.wrap(Arrays.copyOf(Files.readAllBytes(file), BYTES)).getLong(TIME)
                  < staleMs) {
            Files.delete(file);
          }
        } catch (NoSuchFileException e) {
          // Another server has swept it.
        }
      }
    }
  }

  /** One channel's part. */
  public final class Entry implements NumberingWitness {
    private final ByteBuffer memory;

    private Entry(ByteBuffer memory) {
      this.memory = memory;
    }

    /** Its epoch is 0 if nothing was noted. */
    Testimony testimony() {
      return new Testimony(
          memory.getLong(EPOCH),
          memory.getLong(NUMBERED),
          memory.getLong(TIME) == ARRIVED ? 0 : Math.abs(clock.millis() - memory.getLong(TIME)));
    }

    void begin(long epoch, long numbered) {
      synchronized (RestartWitness.this) {
        notePause();
        memory.putLong(EPOCH, epoch).putLong(NUMBERED, numbered).putLong(TIME, tickMs);
        entries.add(this);
      }
    }

    /** The state has just come from a cluster, and counts as fresh until a server takes it up. */
    void arrive(long epoch, long numbered) {
      memory.putLong(EPOCH, epoch).putLong(NUMBERED, numbered).putLong(TIME, ARRIVED);
    }

    @Override
    public void noteNumbered(long numbered) {
      memory.putLong(NUMBERED, numbered);
    }

    @Override
    public boolean hasLapsed() {
      synchronized (RestartWitness.this) {
        notePause();
        return !entries.contains(this);
      }
    }

    @Override
    public void close() {
      synchronized (RestartWitness.this) {
        entries.remove(this);
      }
    }
  }
}
