package org.evencast.wire;

/**
 * How a station fares on one stream. It rides in each of the station's NACKs.
 *
 * @param name what the station calls itself
 * @param lossPpm recent packet loss in parts per million, outages left out
 * @param packets how many packets that estimate rests on
 * @param complete objects that it has rebuilt since it started
 * @param pending objects that it still waits for
 * @param abandoned objects that it has stopped asking for
 */
public record Report(
    String name, int lossPpm, long packets, long complete, long pending, long abandoned) {

  WireWriter write(WireWriter writer) {
    writer.text(name).number(lossPpm).number(packets);
    return writer.number(complete).number(pending).number(abandoned);
  }

  static Report read(WireReader reader) throws WireException {
    return new Report(
        StreamId.readName(reader),
        reader.numberUpTo(1_000_000),
        reader.number(),
        reader.number(),
        reader.number(),
        reader.number());
  }
}
