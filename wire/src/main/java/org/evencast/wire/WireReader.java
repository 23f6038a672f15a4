package org.evencast.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;

/** Reads what {@link WireWriter} writes, checking every length before it is used. */
public final class WireReader {
  /** Counts and positions stay below this, so that sums of them cannot overflow. */
  public static final long MAX_NUMBER = 1L << 62;

  private final byte[] bytes;
  private final int end;
  private int position;

  public WireReader(byte[] bytes) {
    this(bytes, 0, bytes.length);
  }

  public WireReader(byte[] bytes, int offset, int length) {
    this.bytes = bytes;
    this.position = offset;
    this.end = offset + length;
  }

  public boolean hasMore() {
    return position < end;
  }

  /** The index of the next byte in the underlying array. */
  public int position() {
    return position;
  }

  public long fixed(int width) throws WireException {
    return Norm.get(bytes, skip(width), width);
  }

  public int octet() throws WireException {
    return (int) fixed(1);
  }

  public long number() throws WireException {
    long value = varint();
    if (value < 0 || value >= MAX_NUMBER) {
      throw new WireException("a number is out of range");
    }
    return value;
  }

  public int numberUpTo(int most) throws WireException {
    long value = number();
    if (value > most) {
      throw new WireException(value + " is above the limit of " + most);
    }
    return (int) value;
  }

  public long signed() throws WireException {
    long value = varint();
    return value >>> 1 ^ -(value & 1);
  }

  public byte[] raw(int length) throws WireException {
    int start = skip(length);
    return Arrays.copyOfRange(bytes, start, position);
  }

  public byte[] rest() throws WireException {
    return raw(end - position);
  }

  /** A reader of the counted value that comes next. */
  public WireReader counted() throws WireException {
    int length = numberUpTo(Integer.MAX_VALUE);
    return new WireReader(bytes, skip(length), length);
  }

  public String text() throws WireException {
    return utf8(counted().rest());
  }

  static String utf8(byte[] text) throws WireException {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(text)).toString();
    } catch (CharacterCodingException e) {
      throw new WireException("text is not UTF-8");
    }
  }

  private long varint() throws WireException {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      long octet = fixed(1);
      value |= (octet & 0x7f) << shift;
      if (octet < 0x80) {
        return value;
      }
    }
    throw new WireException("a number is too long");
  }

  private int skip(int length) throws WireException {
    if (length > end - position) {
      throw new WireException("the message ends early");
    }
    position += length;
    return position - length;
  }
}
