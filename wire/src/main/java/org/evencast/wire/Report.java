package org.evencast.wire;

import org.jspecify.annotations.Nullable;

/**
 * How a station fares on one stream. It rides in each of the station's NACKs.
 *
 * @param name what the station calls itself
 * @param lossPpm recent packet loss in parts per million, outages left out
 * @param packets how many packets that estimate rests on
 * @param complete objects that it has rebuilt since it started
 * @param pending objects that it still waits for
 * @param abandoned objects that it has stopped asking for
 * @param reading null from release 1
 * @param heldBytes how much it has of the objects that it has begun; 0 without a reading
 * @param receipts null if it has none to send. They travel only behind a reading
 */
public record Report(
    String name,
    int lossPpm,
    long packets,
    long complete,
    long pending,
    long abandoned,
    @Nullable PathReading reading,
    long heldBytes,
    @Nullable Receipts receipts) {
  /** A report without receipts. */
  public Report(
      String name,
      int lossPpm,
      long packets,
      long complete,
      long pending,
      long abandoned,
      @Nullable PathReading reading,
      long heldBytes) {
    this(name, lossPpm, packets, complete, pending, abandoned, reading, heldBytes, null);
  }

  /** A report as release 1 makes it. */
  public Report(
      String name, int lossPpm, long packets, long complete, long pending, long abandoned) {
    this(name, lossPpm, packets, complete, pending, abandoned, null, 0);
  }

  WireWriter write(WireWriter writer) {
    writer.text(name).number(lossPpm).number(packets);
    writer.number(complete).number(pending).number(abandoned);
    if (reading == null) {
      return writer;
    }
    reading.write(writer).number(heldBytes);
    return receipts == null ? writer : receipts.write(writer);
  }

  static Report read(WireReader reader) throws WireException {
    String name = StreamId.readName(reader);
    int lossPpm = reader.numberUpTo(1_000_000);
    long packets = reader.number();
    long complete = reader.number();
    long pending = reader.number();
    long abandoned = reader.number();
    PathReading reading = PathReading.read(reader);
    long heldBytes = reading == null ? 0 : reader.number();
    Receipts receipts = reading == null ? null : Receipts.read(reader);
    return new Report(
        name, lossPpm, packets, complete, pending, abandoned, reading, heldBytes, receipts);
  }
}
