package org.evencast.common.wire;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a stream stands. It rides in every heartbeat, and stays the same while nothing happens, so
 * that it is signed and verified once.
 *
 * @param next all before this have a number
 * @param passed all before this have had their last unasked transmission
 * @param retained all before this can no longer be repaired or fetched
 * @param marks where the stream stood at some earlier times, oldest first
 * @param finished whether the stream ends at {@code next}, as that of a one-off sender does
 * @param nackAddress where NACKs go; null for where the data comes from
 * @param catchUpUrl the base URL of the catch-up service. A bare ":port" means the sender's host
 */
public record Status(
    StreamId stream,
    Position next,
    Position passed,
    Position retained,
    List<Mark> marks,
    boolean finished,
    @Nullable InetSocketAddress nackAddress,
    @Nullable String catchUpUrl) {

  public static final int MAX_MARKS = 12;

  /** The limit for {@code catchUpUrl}, in UTF-8 bytes. */
  public static final int MAX_URL = 128;

  private static final int STREAM = 1;
  private static final int POSITIONS = 2;
  private static final int MARKS = 3;
  private static final int FINISHED = 4;
  private static final int NACK_ADDRESS = 5;
  private static final int CATCH_UP = 6;

  /** At {@code clockMs} on the server's monotonic clock, nothing from {@code position} was sent. */
  public record Mark(long clockMs, Position position) {}

  /** The latest known position from which nothing had been sent at {@code clockMs}. */
  public Position positionAt(long clockMs) {
    Position position = marks.isEmpty() ? next : marks.get(0).position;
    for (Mark mark : marks) {
      if (mark.clockMs <= clockMs) {
        position = mark.position;
      }
    }
    return position;
  }

  public byte[] encode() {
    WireWriter markList = new WireWriter();
    for (Mark mark : marks) {
      // As distances from the head, which are short however old the stream is.
      markList.number(mark.clockMs);
      markList.number(next.object() - mark.position.object());
      markList.number(next.file() - mark.position.file());
    }
    WireWriter names = new WireWriter().text(stream.server()).text(stream.channel());
    WireWriter writer =
        new WireWriter()
            .field(STREAM, names.number(stream.epoch()))
            .field(POSITIONS, retained.write(passed.write(next.write(new WireWriter()))))
            .field(MARKS, markList);
    if (finished) {
      writer.field(FINISHED);
    }
    if (nackAddress != null) {
      writer.field(NACK_ADDRESS, Addresses.write(nackAddress));
    }
    if (catchUpUrl != null) {
      writer.field(CATCH_UP, new WireWriter().text(catchUpUrl));
    }
    return Statement.finish(writer);
  }

  public static Status decode(byte[] bytes) throws WireException {
    Fields fields = Statement.STATUS.read(bytes);
    WireReader names = fields.get(STREAM);
    WireReader positions = fields.get(POSITIONS);
    Position next = Position.read(positions);
    List<Mark> marks = new ArrayList<>();
    for (WireReader list = fields.orEmpty(MARKS); list.hasMore(); ) {
      long clockMs = list.number();
      Position at = new Position(next.object() - list.number(), next.file() - list.number());
      marks.add(new Mark(clockMs, notAfter(next, at)));
    }
    WireReader nack = fields.find(NACK_ADDRESS);
    WireReader url = fields.find(CATCH_UP);
    return new Status(
        new StreamId(StreamId.readName(names), StreamId.readName(names), names.number()),
        notAfter(next, next),
        notAfter(next, Position.read(positions)),
        notAfter(next, Position.read(positions)),
        marks,
        fields.has(FINISHED),
        nack == null ? null : Addresses.read(nack),
        url == null ? null : url.text());
  }

  private static Position notAfter(Position next, Position at) throws WireException {
    if (at.object() < 0
        || at.file() < at.object()
        || at.object() > next.object()
        || next.file() - at.file() < next.object() - at.object()) {
      throw new WireException("a status contradicts itself");
    }
    return at;
  }
}
