package org.evencast.server.intake;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.evencast.common.zstd.FrameWriter;

/**
 * Guesses whether content is worth compressing, from slices that are spread evenly over it. They
 * are a small share of it, so that content which does not compress costs next to nothing.
 */
final class CompressionTrial {
  /** Less saves a packet or two, and costs a file and a flush in the store. */
  static final int SMALLEST_BYTES = 4096;

  /** The sample is one part in so many of the content, within the limits below. */
  private static final int SHARE = 128;

  private static final int SLICE_BYTES = 2048;
  private static final int FEWEST_SLICES = 2;
  private static final int MOST_SLICES = 64;

  /** The sample must shrink by one part in so many. */
  private static final int GAIN = 16;

  private interface Content {
    void read(long offset, ByteBuffer slice) throws IOException;
  }

  private CompressionTrial() {}

  static boolean showsGain(Path file, long size) throws IOException {
    if (size < SMALLEST_BYTES) {
      return false;
    }
    try (FileChannel channel = FileChannel.open(file, READ, NOFOLLOW_LINKS)) {
      return showsGain(size, (offset, slice) -> channel.read(slice, offset));
    }
  }

  static boolean showsGain(byte[] content) throws IOException {
    return content.length >= SMALLEST_BYTES
        && showsGain(
            content.length, (offset, slice) -> slice.put(content, (int) offset, SLICE_BYTES));
  }

  private static boolean showsGain(long size, Content content) throws IOException {
    int slices = (int) Math.max(FEWEST_SLICES, Math.min(MOST_SLICES, size / SHARE / SLICE_BYTES));
    byte[] sample = new byte[slices * SLICE_BYTES];
    long part = size / slices;
    for (int i = 0; i < slices; i++) {
      // The middle of each part, since a file's header says little about the rest.
      content.read(
          i * part + (part - SLICE_BYTES) / 2,
          ByteBuffer.wrap(sample, i * SLICE_BYTES, SLICE_BYTES));
    }
    return FrameWriter.sizeOf(sample) <= sample.length - sample.length / GAIN;
  }
}
