package org.evencast.wire;

/**
 * A point between two objects of a stream. Objects and files are numbered apart, each from 0 and
 * without holes, and every object holds at least one file.
 *
 * @param object the number of the object that follows
 * @param file the number of that object's first file
 */
public record Position(long object, long file) {
  public static final Position START = new Position(0, 0);

  public Position earlier(Position other) {
    return object <= other.object ? this : other;
  }

  public Position later(Position other) {
    return object >= other.object ? this : other;
  }

  /** Returns this position, if it can be one on the way to {@code later}. */
  Position requireNotAfter(Position later) throws WireException {
    if (object < 0
        || file < object
        || object > later.object
        || later.file - file < later.object - object) {
      throw new WireException("a status contradicts itself");
    }
    return this;
  }

  static Position read(WireReader reader) throws WireException {
    return new Position(reader.number(), reader.number());
  }

  WireWriter write(WireWriter writer) {
    return writer.number(object).number(file);
  }
}
