package org.evencast.wire;

import java.util.ArrayList;
import java.util.List;
import org.evencast.wire.Request.Scope;
import org.jspecify.annotations.Nullable;

/**
 * A NORM_NACK (RFC 5740, section 4.3.1). One without requests is just a report.
 *
 * @param station the receiver's node id
 * @param sourceId the sender's node id
 * @param echoUs the sender's last timestamp plus the time since it arrived, or 0
 * @param epoch the stream's; 0 to or from a stock NORM peer, which has no report either
 * @param requests within {@link #MAX_SPAN} objects of each other. Those decoded from a stock
 *     receiver have only the low 16 bits of the object numbers
 */
public record Nack(
    int station,
    int sourceId,
    int instanceId,
    long echoUs,
    long epoch,
    @Nullable Report report,
    List<Request> requests) {

  /** Object ids in a NACK have 16 bits, and ranges of them must not be ambiguous. */
  public static final int MAX_SPAN = 1 << 15;

  private static final int HEADER = 24;
  private static final int ITEMS = 1;
  private static final int RANGES = 2;
  private static final Scope[] SCOPES = Scope.values();

  private record Item(long object, long block, int blockLength, int symbol) {}

  /** Whether the datagram claims to be a NACK; a group's other traffic is no error. */
  public static boolean isNack(byte[] bytes, int offset, int length) {
    return length > 0 && bytes[offset] == (Norm.VERSION << 4 | Norm.NACK);
  }

  /** The sender's node id, for routing a datagram before it is decoded; 0 if it is no NACK. */
  public static int peekSourceId(byte[] bytes, int offset, int length) {
    return length >= HEADER && isNack(bytes, offset, length)
        ? (int) Norm.get(bytes, offset + 8, 4)
        : 0;
  }

  public byte[] encode(int sequence, int fecId) {
    byte[] extension = encodeExtension();
    // It comes first, so that no damaged length can hide it and leave the report in view.
    byte[] checksum = new byte[report == null ? 0 : Checksum.BYTES];
    int header = HEADER + checksum.length + extension.length;
    WireWriter writer = new WireWriter();
    writer.fixed(Norm.VERSION << 4 | Norm.NACK, 1).fixed(header / 4, 1);
    writer.fixed(sequence, 2).fixed(station, 4).fixed(sourceId, 4).fixed(instanceId, 2);
    writer.fixed(0, 2).fixed(Norm.packTime(echoUs), 8).raw(checksum).raw(extension);
    for (Request request : requests) {
      boolean range = request.first() != request.last();
      int itemLength = fecId == Norm.FEC_SMALL_BLOCK ? 12 : 8;
      int flags = request.scope().flag;
      writer.fixed(range ? RANGES : ITEMS, 1).fixed(flags, 1);
      writer.fixed(range ? 2L * itemLength : itemLength, 2);
      writeItem(writer, fecId, request, request.first());
      if (range) {
        writeItem(writer, fecId, request, request.last());
      }
    }
    byte[] nack = writer.toBytes();
    if (checksum.length > 0) {
      new Checksum().write(nack, nack.length, HEADER);
    }
    return nack;
  }

  private byte[] encodeExtension() {
    if (report == null) {
      return new byte[0];
    }
    long base = requests.stream().mapToLong(Request::object).min().orElse(0);
    byte[] body = report.write(new WireWriter().number(epoch).number(base)).toBytes();
    int words = (3 + body.length + 3) / 4;
    WireWriter writer = new WireWriter().fixed(Norm.EXT_REPORT, 1).fixed(words, 1);
    writer.fixed(Norm.FORMAT_VERSION, 1).raw(body);
    return writer.fixed(0, 4 * words - writer.length()).toBytes();
  }

  private static void writeItem(WireWriter writer, int fecId, Request request, long value) {
    Item item =
        switch (request.scope()) {
          case OBJECTS, INFOS -> new Item(value, 0, 0, 0);
          case BLOCKS -> new Item(request.object(), value, 0, 0);
          case SYMBOLS ->
              new Item(request.object(), request.block(), request.blockLength(), (int) value);
        };
    writer.fixed(fecId, 1).fixed(0, 1).fixed(item.object, 2);
    if (fecId == Norm.FEC_SMALL_BLOCK) {
      writer.fixed(item.block, 4).fixed(item.blockLength, 2).fixed(item.symbol, 2);
    } else {
      writer.fixed(item.block, 3).fixed(item.symbol, 1);
    }
  }

  public static Nack decode(byte[] bytes, int offset, int length) throws WireException {
    int header = length < HEADER ? 0 : 4 * (bytes[offset + 1] & 0xff);
    if (!isNack(bytes, offset, length) || header < HEADER || header > length) {
      throw new WireException("not a NACK");
    }
    long epoch = 0;
    long base = 0;
    Report report = null;
    for (int at = offset + HEADER; at < offset + header; ) {
      int extension = Norm.extensionLength(bytes, at, offset + header);
      if (bytes[at] == Norm.EXT_CHECKSUM) {
        new Checksum().verify(bytes, offset, offset + length, at);
      } else if (bytes[at] == Norm.EXT_REPORT && bytes[at + 2] == Norm.FORMAT_VERSION) {
        WireReader reader = new WireReader(bytes, at + 3, extension - 3);
        epoch = reader.number();
        base = reader.number();
        report = Report.read(reader);
      }
      at += extension;
    }
    return new Nack(
        (int) Norm.get(bytes, offset + 4, 4),
        (int) Norm.get(bytes, offset + 8, 4),
        (int) Norm.get(bytes, offset + 12, 2),
        Norm.getTime(bytes, offset + 16),
        epoch,
        report,
        readRequests(new WireReader(bytes, offset + header, length - header), base));
  }

  private static List<Request> readRequests(WireReader reader, long base) throws WireException {
    List<Request> requests = new ArrayList<>();
    while (reader.hasMore()) {
      int form = reader.octet();
      int flags = reader.octet();
      WireReader items = new WireReader(reader.raw((int) reader.fixed(2)));
      while ((form == ITEMS || form == RANGES) && items.hasMore()) {
        Item first = readItem(items, base);
        Item last = form == RANGES ? readItem(items, first.object) : first;
        for (Scope scope : SCOPES) {
          if ((flags & scope.flag) != 0) {
            requests.add(request(scope, first, last));
          }
        }
      }
    }
    return requests;
  }

  private static Item readItem(WireReader reader, long base) throws WireException {
    boolean small = Norm.payloadIdLength(reader.octet()) == 8;
    long object = base + ((reader.fixed(3) - base) & 0xffff);
    return small
        ? new Item(object, reader.fixed(4), (int) reader.fixed(2), (int) reader.fixed(2))
        : new Item(object, reader.fixed(3), 0, reader.octet());
  }

  private static Request request(Scope scope, Item first, Item last) throws WireException {
    if (scope == Scope.SYMBOLS && first.block >= Layout.MAX_BLOCKS) {
      throw new WireException("a NACK names a block out of range");
    }
    return switch (scope) {
      case OBJECTS -> Request.objects(first.object, last.object);
      case INFOS -> Request.infos(first.object, last.object);
      case BLOCKS -> Request.blocks(first.object, first.block, last.block);
      case SYMBOLS ->
          Request.symbols(
              first.object, (int) first.block, first.blockLength, first.symbol, last.symbol);
    };
  }
}
