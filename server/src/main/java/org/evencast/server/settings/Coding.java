package org.evencast.server.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.Optional;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Shares;
import org.evencast.server.core.Protection;
import org.evencast.wire.Description;
import org.evencast.wire.Layout;
import org.evencast.wire.Norm;
import org.jspecify.annotations.Nullable;

/**
 * How a channel cuts and protects its objects.
 *
 * @param stock whether stock NORM receivers must be able to follow
 * @param compress whether new objects are compressed, where that gains something
 */
public record Coding(
    int segmentSize, int blockLength, Protection protection, boolean stock, boolean compress) {
  public static final int DEFAULT_SEGMENT = 1280;
  public static final int MIN_SEGMENT = 512;
  public static final Duration LONGEST_OUTAGE = Duration.ofSeconds(10);
  static final int DEFAULT_BLOCK = 128;
  static final int MIN_BLOCK = 8;

  /** Who must be able to receive a channel. */
  public enum Profile {
    EVENCAST,
    NORM
  }

  /** Refuses compression for stock receivers, which would take a frame for the file. */
  public Coding {
    if (stock && compress) {
      throw new IllegalArgumentException("plain NORM receivers cannot expand compressed files");
    }
  }

  /** A coding without compression. */
  public Coding(int segmentSize, int blockLength, Protection protection, boolean stock) {
    this(segmentSize, blockLength, protection, stock, false);
  }

  /**
   * The longest block, up to the default, that leaves room for the parity.
   *
   * @throws IllegalArgumentException if there is none
   */
  public static int blockLengthFor(Protection protection) {
    for (int length = DEFAULT_BLOCK; length >= MIN_BLOCK; length--) {
      if (fits(length, protection)) {
        return length;
      }
    }
    throw new IllegalArgumentException(
        "no block has room for the parity that this needs; use repeat instead");
  }

  static boolean fits(int blockLength, Protection protection) {
    return blockLength + protection.unreportedParity(blockLength) <= Norm.MAX_SYMBOLS;
  }

  /** Reads "auto", which gives none, or a share. */
  public static Optional<Double> parseParity(String text) {
    return text.strip().equalsIgnoreCase("auto")
        ? Optional.empty()
        : Optional.of(Shares.parse(text));
  }

  /** Reads the loss that a channel is to survive. */
  public static double parseLoss(String text) {
    double loss = Shares.parse(text);
    if (loss > 0.5) {
      throw new IllegalArgumentException("the most loss that parity can cover is 50%");
    }
    return loss;
  }

  /** Why a file cannot travel with these settings, or null. */
  public @Nullable String refusal(String name, long size) {
    int longest = Description.maxNameBytes(segmentSize);
    if (name.length() > longest / 3 && name.getBytes(UTF_8).length > longest) {
      return "the name is longer than the " + longest + " bytes that this segment-size allows";
    }
    long largest = Layout.maxSize(segmentSize, blockLength);
    return size > largest
        ? "it is larger than the "
            + new ByteSize(largest)
            + " that this segment-size and block-length allow"
        : null;
  }

  /**
   * The layout of an object. One that was queued under more generous settings gets what it needs.
   */
  public Layout layout(String name, long size) {
    int segment = Math.max(segmentSize, name.getBytes(UTF_8).length + Description.FIELD_ROOM);
    int length = blockLength;
    while (size > Layout.maxSize(segment, length)) {
      if (length < DEFAULT_BLOCK) {
        length++;
      } else {
        segment++;
      }
    }
    return new Layout(size, segment, length);
  }
}
