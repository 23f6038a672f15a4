package org.evencast.common.zstd;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.security.MessageDigest;
import org.evencast.wire.Sha256;

/**
 * Expands a frame that anybody may have made. Whatever the frame says, that takes no more memory
 * than the largest window, and puts out no more than the stated size.
 */
public final class FrameReader {
  /** 8 MiB, which RFC 8878 asks every decoder to support, in section 3.1.1.1.2. */
  private static final int LARGEST_WINDOW_LOG = 23;

  private static final int MAGIC = 0x28b52ffd;
  private static final int BUFFER_BYTES = 128 << 10;

  private FrameReader() {}

  /** Expands a small frame in memory, to no more than {@code size} bytes. */
  public static byte[] expand(byte[] frame, int size) throws IOException, BadFrameException {
    ZstdLibrary.require();
    try {
      return Zstd.decompress(frame, size);
    } catch (ZstdException e) {
      throw new BadFrameException("zstd refuses its frame: " + e.getMessage());
    }
  }

  /**
   * Expands the first {@code frameBytes} of a file, which must be one frame of {@code size} bytes.
   *
   * @return the hash of what was written to {@code target}
   */
  public static Sha256 expand(
      FileChannel file, long frameBytes, long size, WritableByteChannel target)
      throws IOException, BadFrameException {
    ZstdLibrary.require();
    MessageDigest digest = Sha256.newDigest();
    ByteBuffer frame = ByteBuffer.allocate((int) Math.min(BUFFER_BYTES, frameBytes));
    ByteBuffer content = ByteBuffer.allocate((int) Math.min(BUFFER_BYTES, size + 1));
    long read = fill(frame, file, 0, frameBytes);
    // The library also knows the formats before zstd 0.8, whose windows it would not limit.
    if (read < Integer.BYTES || frame.getInt(0) != MAGIC) {
      throw new BadFrameException("it is not a zstd frame");
    }
    long expanded = 0;
    try (ZstdDecompressCtx context = new ZstdDecompressCtx().setLongMax(LARGEST_WINDOW_LOG)) {
      for (boolean ended = false; !ended; ) {
        if (!frame.hasRemaining()) {
          read += fill(frame, file, read, frameBytes);
        }
        boolean starved = !frame.hasRemaining();
        ended = context.decompressByteBufferStream(content.clear(), frame);
        if (starved && !ended && content.position() == 0) {
          throw new BadFrameException("its zstd frame is cut short");
        }
        expanded += content.flip().remaining();
        if (expanded > size) {
          throw new BadFrameException("it expands to more than the stated " + size + " bytes");
        }
        digest.update(content.duplicate());
        while (content.hasRemaining()) {
          target.write(content);
        }
      }
    } catch (ZstdException e) {
      throw new BadFrameException("zstd refuses its frame: " + e.getMessage());
    }
    if (read - frame.remaining() < frameBytes) {
      throw new BadFrameException("bytes follow its zstd frame");
    }
    if (expanded < size) {
      throw new BadFrameException("it expands to less than the stated " + size + " bytes");
    }
    return Sha256.of(digest.digest());
  }

  /**
   * Reads as much as fits from {@code from} to before {@code end}, and returns how much that is.
   */
  private static int fill(ByteBuffer buffer, FileChannel file, long from, long end)
      throws IOException {
    buffer.clear().limit((int) Math.min(buffer.capacity(), end - from));
    int count = 0;
    while (buffer.hasRemaining() && count >= 0) {
      count = file.read(buffer, from + buffer.position());
    }
    return buffer.flip().remaining();
  }
}
