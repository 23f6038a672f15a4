package org.evencast.server.intake;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.evencast.common.zstd.BadFrameException;
import org.evencast.common.zstd.FrameReader;
import org.evencast.server.queue.SealedObject;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.Description;
import org.evencast.wire.Layout;
import org.evencast.wire.Position;
import org.evencast.wire.Sha256;
import org.evencast.wire.WireException;

/**
 * The form of a compressed object in the store. It describes itself, as all in the store does, and
 * {@code zstd -d} gives the original.
 *
 * <pre>
 * the frame that travels | a skippable frame: magic, length, a description, its length
 * </pre>
 */
public final class CompressedFile {
  /** RFC 8878, section 3.1.2. */
  private static final int SKIPPABLE_MAGIC = 0x184d2a50;

  /** The magic and the two lengths. */
  private static final int TRAILER_OVERHEAD = 3 * Integer.BYTES;

  private CompressedFile() {}

  /** What follows the object's frame. */
  public static ByteBuffer trailer(SealedObject object) {
    byte[] info =
        new Description(
                object.name(),
                object.size(),
                object.hash(),
                object.modifiedNs(),
                object.id(),
                0,
                0,
                Position.START,
                object.files(),
                0,
                object.expandedSize())
            .encode();
    return ByteBuffer.allocate(info.length + TRAILER_OVERHEAD)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt(SKIPPABLE_MAGIC)
        .putInt(info.length + Integer.BYTES)
        .put(info)
        .putInt(info.length)
        .flip();
  }

  /** Describes a bundle, given its content. */
  interface BundleReader {
    SealedObject describe(byte[] content) throws IOException;
  }

  /** Describes an object that an earlier run wrote. */
  static SealedObject reread(Path path, long id, BundleReader bundles) throws IOException {
    try (FileChannel file = FileChannel.open(path, READ, NOFOLLOW_LINKS)) {
      Description stored = description(file);
      return new SealedObject(
          id,
          stored.name(),
          stored.size(),
          requireNonNull(stored.hash()),
          stored.modifiedNs(),
          stored.files(),
          stored.isBundle() ? bundles.describe(expand(file, stored)).index() : null,
          null,
          stored.expandedSize());
    } catch (WireException | BadFrameException e) {
      throw damaged(path, e);
    }
  }

  private static IOException damaged(Path path, Exception cause) {
    return new IOException(
        path.getFileName() + " is damaged: " + cause.getMessage() + "; move it away", cause);
  }

  private static Description description(FileChannel file) throws IOException, WireException {
    ByteBuffer tail = ByteBuffer.allocate((int) Math.min(file.size(), Layout.MAX_SEGMENT));
    long start = file.size() - tail.capacity();
    while (tail.hasRemaining()) {
      if (file.read(tail, start + tail.position()) < 0) {
        throw new IOException("it changed while it was read");
      }
    }
    int end = tail.capacity() - Integer.BYTES;
    int length = end < 0 ? 0 : tail.order(ByteOrder.LITTLE_ENDIAN).getInt(end);
    if (length <= 0 || length > end) {
      throw new WireException("it does not end in a description");
    }
    byte[] info = new byte[length];
    tail.get(end - length, info);
    Description stored = Description.decode(info);
    if (stored.hash() == null
        || !stored.isCompressed()
        || stored.size() + length + TRAILER_OVERHEAD != file.size()
        || (stored.isBundle() && stored.expandedSize() > BundleIndex.MAX_BYTES)) {
      throw new WireException("it does not match its description");
    }
    return stored;
  }

  private static byte[] expand(FileChannel file, Description stored)
      throws IOException, WireException, BadFrameException {
    ByteArrayOutputStream expanded = new ByteArrayOutputStream((int) stored.expandedSize());
    Sha256 hash =
        FrameReader.expand(
            file, stored.size(), stored.expandedSize(), Channels.newChannel(expanded));
    if (!hash.equals(stored.hash())) {
      throw new WireException("it does not match its hash");
    }
    return expanded.toByteArray();
  }
}
