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
    String allowed =
        "write \"auto\", or %d to %d bytes".formatted(Coding.MIN_SEGMENT, Layout.MAX_SEGMENT);
    long bytes;
    try {
      bytes = ByteSize.parse(text).bytes();
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(e.getMessage() + "; " + allowed, e);
    }
    if (bytes < Coding.MIN_SEGMENT || bytes > Layout.MAX_SEGMENT) {
      throw new IllegalArgumentException(bytes + " is out of range: " + allowed);
    }
    return new SegmentSize(OptionalInt.of((int) bytes));
  }
}
