package org.evencast.wire;

import org.jspecify.annotations.Nullable;

/**
 * What a station measured when a heartbeat arrived. Two of them show a server what its rate did to
 * the path and to the station in between.
 *
 * @param heartbeatUs that heartbeat's clock
 * @param packets how many of the stream's packets the station has had
 * @param transitUs how much longer this heartbeat was on its way than the first that it had
 * @param backlogBytes what waits in its memory to be written
 * @param memoryBytes the limit for that memory
 */
public record PathReading(
    long heartbeatUs, long packets, long transitUs, long backlogBytes, long memoryBytes) {

  WireWriter write(WireWriter writer) {
    writer.number(heartbeatUs).number(packets).signed(transitUs);
    return writer.number(backlogBytes).number(memoryBytes);
  }

  /** A report of release 1 ends here, or goes on with the zeros that pad it. */
  static @Nullable PathReading read(WireReader reader) throws WireException {
    long heartbeatUs = reader.hasMore() ? reader.number() : 0;
    return heartbeatUs == 0
        ? null
        : new PathReading(
            heartbeatUs, reader.number(), reader.signed(), reader.number(), reader.number());
  }
}
