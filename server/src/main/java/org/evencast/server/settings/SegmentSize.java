package org.evencast.server.settings;

import java.util.OptionalInt;
import org.evencast.common.units.ByteSize;
import org.evencast.wire.Layout;

/**
 * The content of a packet, as a user asks for it.
 *
 * @param bytes empty for as much as the interface's MTU allows
 */
public record SegmentSize(OptionalInt bytes) {
  public static final SegmentSize DEFAULT = new SegmentSize(OptionalInt.of(Coding.DEFAULT_SEGMENT));

  /** Reads "auto", or a size. */
  public static SegmentSize parse(String text) {
    if (text.strip().equalsIgnoreCase("auto")) {
      return new SegmentSize(OptionalInt.empty());
    }
    long bytes = ByteSize.parse(text).bytes();
    if (bytes < Coding.MIN_SEGMENT || bytes > Layout.MAX_SEGMENT) {
      throw new IllegalArgumentException(
          "this must be from %d to %d bytes, or \"auto\""
              .formatted(Coding.MIN_SEGMENT, Layout.MAX_SEGMENT));
    }
    return new SegmentSize(OptionalInt.of((int) bytes));
  }
}
