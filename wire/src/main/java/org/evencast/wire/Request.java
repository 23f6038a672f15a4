package org.evencast.wire;

/**
 * One repair request of a NACK: from {@code first} to {@code last}, inclusive, in units of its
 * scope.
 *
 * @param object the object of the blocks or symbols; the same as {@code first} in the other scopes
 * @param block the block of the symbols; otherwise 0
 * @param blockLength that block's length, which FEC id 129 carries; otherwise 0
 */
public record Request(Scope scope, long object, int block, int blockLength, long first, long last) {
  /** What is asked for, with its flag (RFC 5740, section 4.3.1). */
  public enum Scope {
    SYMBOLS(0x01),
    BLOCKS(0x02),
    INFOS(0x04),
    OBJECTS(0x08);

    final int flag;

    Scope(int flag) {
      this.flag = flag;
    }
  }

  public static Request objects(long first, long last) {
    return new Request(Scope.OBJECTS, first, 0, 0, first, last);
  }

  public static Request infos(long first, long last) {
    return new Request(Scope.INFOS, first, 0, 0, first, last);
  }

  public static Request blocks(long object, long first, long last) {
    return new Request(Scope.BLOCKS, object, 0, 0, first, last);
  }

  public static Request symbols(long object, int block, int blockLength, int first, int last) {
    return new Request(Scope.SYMBOLS, object, block, blockLength, first, last);
  }

  /** The highest object that it names. */
  public long lastObject() {
    return scope == Scope.OBJECTS || scope == Scope.INFOS ? last : object;
  }

  /** The most that it adds to a NACK. */
  public int bytes() {
    return first == last ? 16 : 28;
  }
}
