package org.evencast.server.intake;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.security.MessageDigest;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.evencast.server.queue.SealedObject;
import org.evencast.wire.Sha256;
import org.jspecify.annotations.Nullable;

/** Hashes single files, and copies them on the way where that is needed. */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer here starts at its array's start.
public final class Sealer {
  /** Small enough to stay in the processor's cache between reading and hashing. */
  private static final int CHUNK_BYTES = 128 << 10;

  private static final ThreadLocal<ByteBuffer> CHUNK =
      ThreadLocal.withInitial(() -> ByteBuffer.allocate(CHUNK_BYTES));

  private Sealer() {}

  /** Describes a file that is to be sent from where it lies. */
  public static SealedObject inPlace(long id, String name, Path file, BooleanSupplier stopped)
      throws IOException {
    SealedObject read = seal(id, name, file, null, stopped);
    return new SealedObject(
        id, name, read.size(), read.hash(), read.modifiedNs(), 1, null, file.toUri());
  }

  /**
   * Describes a file, and with {@code copy} writes it there too.
   *
   * @param stopped ends the work early, with an exception
   */
  static SealedObject seal(
      long id, String name, Path file, @Nullable Path copy, BooleanSupplier stopped)
      throws IOException {
    if (copy == null) {
      return sealInto(id, name, file, null, stopped);
    }
    SealedObject sealed;
    try (FileChannel out = FileChannel.open(copy, CREATE_NEW, WRITE)) {
      sealed = sealInto(id, name, file, out, stopped);
    }
    Files.setLastModifiedTime(copy, FileTime.from(sealed.modifiedNs(), TimeUnit.NANOSECONDS));
    return sealed;
  }

  /** As {@link #seal}, and writes the file's bytes to {@code out}. */
  static SealedObject sealInto(
      long id, String name, Path file, @Nullable WritableByteChannel out, BooleanSupplier stopped)
      throws IOException {
    BasicFileAttributes before = regularFile(file);
    MessageDigest digest = Sha256.newDigest();
    ByteBuffer chunk = CHUNK.get();
    long size = 0;
    try (FileChannel in = FileChannel.open(file, READ, NOFOLLOW_LINKS)) {
      while (in.read(chunk.clear()) >= 0) {
        if (stopped.getAsBoolean()) {
          throw new IOException("stopped");
        }
        size += chunk.flip().limit();
        digest.update(chunk);
        chunk.rewind();
        while (out != null && chunk.hasRemaining()) {
          out.write(chunk);
        }
      }
    }
    SealedObject sealed =
        new SealedObject(
            id, name, size, Sha256.of(digest.digest()), modifiedNs(before), 1, null, null);
    if (!isUnchanged(sealed, file)) {
      throw new IOException("it changed while it was read");
    }
    return sealed;
  }

  /** Whether a file still has the size and time with which it was sealed. */
  public static boolean isUnchanged(SealedObject sealed, Path file) throws IOException {
    BasicFileAttributes now = regularFile(file);
    return now.size() == sealed.size() && modifiedNs(now) == sealed.modifiedNs();
  }

  static BasicFileAttributes regularFile(Path file) throws IOException {
    BasicFileAttributes stat =
        Files.readAttributes(file, BasicFileAttributes.class, NOFOLLOW_LINKS);
    if (!stat.isRegularFile()) {
      throw new IOException("it is not a regular file; move it away");
    }
    return stat;
  }

  static long modifiedNs(BasicFileAttributes stat) {
    return stat.lastModifiedTime().to(TimeUnit.NANOSECONDS);
  }
}
