package org.evencast.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Codes each name of a list as what it shares with the one before, then the rest. */
final class NameCoder {
  /** Shared starts let a short list stand for long names, so their length needs its own limit. */
  private static final int MAX_NAME = 1024;

  private byte[] previous = new byte[0];

  void write(WireWriter writer, String name) {
    byte[] bytes = name.getBytes(UTF_8);
    int mismatch = Arrays.mismatch(previous, bytes);
    int shared = mismatch < 0 ? bytes.length : mismatch;
    writer.number(shared).counted(Arrays.copyOfRange(bytes, shared, bytes.length));
    previous = bytes;
  }

  String read(WireReader reader) throws WireException {
    int shared = reader.numberUpTo(previous.length);
    byte[] rest = reader.raw(reader.numberUpTo(MAX_NAME - shared));
    previous = Arrays.copyOf(previous, shared + rest.length);
    System.arraycopy(rest, 0, previous, shared, rest.length);
    return WireReader.utf8(previous);
  }
}
