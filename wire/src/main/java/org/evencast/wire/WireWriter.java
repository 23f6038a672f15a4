package org.evencast.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Builds a message from varints, counted strings and typed fields. */
public final class WireWriter {
  private byte[] bytes = new byte[256];
  private int length;

  public int length() {
    return length;
  }

  public byte[] toBytes() {
    return Arrays.copyOf(bytes, length);
  }

  /** Big-endian, in {@code width} bytes. */
  public WireWriter fixed(long value, int width) {
    makeRoom(width);
    Norm.put(bytes, length, width, value);
    length += width;
    return this;
  }

  /** Unsigned LEB128. */
  public WireWriter number(long value) {
    long rest = value;
    for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
      fixed(rest | 0x80, 1);
    }
    return fixed(rest, 1);
  }

  /** Zigzag, then LEB128. */
  public WireWriter signed(long value) {
    return number(value << 1 ^ value >> 63);
  }

  public WireWriter raw(byte[] value) {
    makeRoom(value.length);
    System.arraycopy(value, 0, bytes, length, value.length);
    length += value.length;
    return this;
  }

  /** A length, then that many bytes. */
  public WireWriter counted(byte[] value) {
    return number(value.length).raw(value);
  }

  public WireWriter text(String value) {
    return counted(value.getBytes(UTF_8));
  }

  /** A type byte and a counted value, which a reader that does not know the type can skip. */
  public WireWriter field(int type, byte[] value) {
    return fixed(type, 1).counted(value);
  }

  public WireWriter field(int type, WireWriter value) {
    return field(type, value.toBytes());
  }

  /** A field that holds a row of numbers. */
  public WireWriter field(int type, long... numbers) {
    WireWriter value = new WireWriter();
    for (long number : numbers) {
      value.number(number);
    }
    return field(type, value);
  }

  private void makeRoom(int more) {
    if (length + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * (length + more));
    }
  }
}
