package org.evencast.server.intake;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.evencast.common.files.CrashPoints;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.Durability;
import org.evencast.common.files.IoCall;
import org.evencast.common.host.HostClock;
import org.evencast.common.util.LogLimit;
import org.evencast.common.zstd.FrameWriter;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.store.ContentDirectory;
import org.evencast.server.store.LocalStore;
import org.evencast.server.store.StateDisk;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts a file or bundle into the store as a {@link CompressedFile}, if its channel wants that and
 * it is worth it. Otherwise it answers null and leaves nothing behind, and the caller goes on with
 * the original. So trouble with compression never holds up a file. Thread-safe.
 */
public final class Compressor {
  private static final Logger LOG = LoggerFactory.getLogger(Compressor.class);

  /** The trial may be wrong. The frame is kept if it is smaller by one part in so many. */
  private static final int LEAST_GAIN = 32;

  private interface Original {
    /** Writes all of it, and describes it. */
    SealedObject writeTo(FrameWriter frame) throws IOException;
  }

  private final HostClock clock;
  private final String channel;
  private final ContentDirectory contents;
  private final StateDisk disk;
  private final BooleanSupplier wanted;
  private final boolean durable;
  private final LogLimit warnings = new LogLimit(1, Duration.ofMinutes(1));

  /** {@code wanted} is asked for each object, since a reload may change the answer. */
  public Compressor(HostClock clock, LocalStore store, BooleanSupplier wanted, boolean durable) {
    this(clock, store.channel(), store.contents(), store.disk(), wanted, durable);
  }

  Compressor(
      HostClock clock,
      String channel,
      ContentDirectory contents,
      StateDisk disk,
      BooleanSupplier wanted,
      boolean durable) {
    this.clock = clock;
    this.channel = channel;
    this.contents = contents;
    this.disk = disk;
    this.wanted = wanted;
    this.durable = durable;
  }

  /** Whether to offer a file of this size to {@link #file}. */
  public boolean isWorthTrying(Path file, long size) {
    return passes(() -> CompressionTrial.showsGain(file, size));
  }

  /** Compresses a file, which stays where it is. {@code stopped} ends the work early. */
  public @Nullable SealedObject file(long id, String name, Path file, BooleanSupplier stopped)
      throws IOException {
    long size = Sealer.regularFile(file).size();
    return store(id, size, stopped, frame -> Sealer.sealInto(id, name, file, frame, stopped));
  }

  /** Tries and compresses a bundle. */
  @Nullable SealedObject bundle(Bundler.Packed bundle) throws IOException {
    byte[] content = bundle.content();
    if (!passes(() -> CompressionTrial.showsGain(content))) {
      return null;
    }
    return store(
        bundle.id(),
        content.length,
        () -> false,
        frame -> {
          frame.write(ByteBuffer.wrap(content));
          return bundle.seal();
        });
  }

  private boolean passes(IoCall<Boolean> trial) {
    try {
      return wanted.getAsBoolean() && trial.run();
    } catch (IOException e) {
      warn(e);
      return false;
    }
  }

  private @Nullable SealedObject store(
      long id, long size, BooleanSupplier stopped, Original original) throws IOException {
    Path part = contents.part(id);
    try {
      SealedObject object = draft(part, size, stopped, original);
      if (object != null) {
        CrashPoints.reach("server.written");
        Files.move(part, contents.compressed(id), ATOMIC_MOVE);
      }
      return object;
    } finally {
      ContentDirectory.deleteTree(part); // A failed copy may have left a directory there.
    }
  }

  private @Nullable SealedObject draft(
      Path part, long size, BooleanSupplier stopped, Original original) {
    try {
      if (!disk.canSpare(size)) {
        throw new IOException("the disk has no room for a compressed copy");
      }
      SealedObject object;
      try (FileChannel out = FileChannel.open(part, CREATE, TRUNCATE_EXISTING, WRITE);
          FrameWriter frame = new FrameWriter(out, size)) {
        object = original.writeTo(frame).compressedTo(frame.finish());
        if (object.size() >= size - size / LEAST_GAIN) {
          return null;
        }
        for (ByteBuffer trailer = CompressedFile.trailer(object); trailer.hasRemaining(); ) {
          out.write(trailer);
        }
      }
      if (durable) {
        Durability.flushFile(part);
      }
      return object;
    } catch (IOException e) {
      if (!stopped.getAsBoolean()) {
        warn(e);
      }
      return null;
    }
  }

  private synchronized void warn(IOException error) {
    if (warnings.allows(clock.nanos())) {
      LOG.warn(
          "Channel {}: a file goes uncompressed: {}",
          channel,
          DiskErrors.describe(contents.directory(), error));
    }
  }
}
