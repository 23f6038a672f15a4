package org.evencast.wire;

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
 * @param paused whether the server's operator has stopped the channel's queue
 * @param unnumberedUs the queue time of the oldest object that has no number yet
 */
public record Status(
    StreamId stream,
    Position next,
    Position passed,
    Position retained,
    List<Mark> marks,
    boolean finished,
    @Nullable InetSocketAddress nackAddress,
    @Nullable String catchUpUrl,
    Lineage lineage,
    boolean paused,
    long unnumberedUs) {
  /** For {@code unnumberedUs}, if there is no such object or the server does not say. */
  public static final long ALL_NUMBERED = Long.MAX_VALUE;

  public static final int MAX_MARKS = 12;

  /** The limit for {@code catchUpUrl}, in UTF-8 bytes. */
  public static final int MAX_URL = 128;

  private static final int STREAM = 1;
  private static final int POSITIONS = 2;
  private static final int MARKS = 3;
  private static final int FINISHED = 4;
  private static final int NACK_ADDRESS = 5;
  private static final int CATCH_UP = 6;
  private static final int LINEAGE = 7;
  private static final int TRUE_MARKS = 8;
  private static final int PAUSED = 9;
  private static final int UNNUMBERED = 11;

  /** That of a channel which is not paused, and has numbered all. */
  public Status(
      StreamId stream,
      Position next,
      Position passed,
      Position retained,
      List<Mark> marks,
      boolean finished,
      @Nullable InetSocketAddress nackAddress,
      @Nullable String catchUpUrl,
      Lineage lineage) {
    this(
        stream,
        next,
        passed,
        retained,
        marks,
        finished,
        nackAddress,
        catchUpUrl,
        lineage,
        false,
        ALL_NUMBERED);
  }

  /** At {@code clockMs} on the server's monotonic clock, nothing from {@code position} was sent. */
  public record Mark(long clockMs, Position position) {}

  /** Orders the server's runs. Release 1 tells only of the one in which the stream began. */
  public long runMs() {
    return Math.max(lineage.runMs(), stream.epoch());
  }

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
    // Release 1 starts a stream that it has not heard before at a mark, even on a channel that it
    // has.
    List<Mark> shown = lineage.pinsStart() ? List.of(new Mark(0, lineage.first())) : marks;
    WireWriter names = new WireWriter().text(stream.server()).text(stream.channel());
    WireWriter writer =
        new WireWriter()
            .field(STREAM, names.number(stream.epoch()))
            .field(POSITIONS, retained.write(passed.write(next.write(new WireWriter()))))
            .field(MARKS, write(shown));
    if (finished) {
      writer.field(FINISHED);
    }
    if (nackAddress != null) {
      writer.field(NACK_ADDRESS, AddressFields.write(nackAddress));
    }
    if (catchUpUrl != null) {
      writer.field(CATCH_UP, new WireWriter().text(catchUpUrl));
    }
    if (lineage.runMs() != 0) {
      writer.field(LINEAGE, lineage.write(stream.epoch()));
    }
    if (lineage.pinsStart()) {
      writer.field(TRUE_MARKS, write(marks));
    }
    if (paused) {
      writer.field(PAUSED);
    }
    if (unnumberedUs != ALL_NUMBERED) {
      writer.field(UNNUMBERED, unnumberedUs);
    }
    return Statement.finish(writer);
  }

  /** As distances from the head, which are short however old the stream is. */
  private WireWriter write(List<Mark> list) {
    WireWriter writer = new WireWriter();
    for (Mark mark : list) {
      writer.number(mark.clockMs);
      writer.number(next.object() - mark.position.object());
      writer.number(next.file() - mark.position.file());
    }
    return writer;
  }

  public static Status decode(byte[] bytes) throws WireException {
    Fields fields = Statement.STATUS.read(bytes);
    WireReader names = fields.get(STREAM);
    WireReader positions = fields.get(POSITIONS);
    Position next = Position.read(positions);
    List<Mark> marks = new ArrayList<>();
    boolean pinsStart = fields.has(TRUE_MARKS);
    for (WireReader list = fields.orEmpty(pinsStart ? TRUE_MARKS : MARKS); list.hasMore(); ) {
      long clockMs = list.number();
      Position at = new Position(next.object() - list.number(), next.file() - list.number());
      marks.add(new Mark(clockMs, at.requireNotAfter(next)));
    }
    WireReader nack = fields.find(NACK_ADDRESS);
    WireReader url = fields.find(CATCH_UP);

    StreamId stream =
        new StreamId(StreamId.readName(names), StreamId.readName(names), names.number());
    WireReader origin = fields.find(LINEAGE);
    Lineage lineage =
        origin == null ? Lineage.NONE : Lineage.read(origin, stream.epoch(), pinsStart);
    lineage.first().requireNotAfter(next);
    return new Status(
        stream,
        next.requireNotAfter(next),
        Position.read(positions).requireNotAfter(next),
        Position.read(positions).requireNotAfter(next),
        marks,
        fields.has(FINISHED),
        nack == null ? null : AddressFields.read(nack),
        url == null ? null : url.text(),
        lineage,
        fields.has(PAUSED),
        fields.has(UNNUMBERED) ? fields.get(UNNUMBERED).number() : ALL_NUMBERED);
  }
}
