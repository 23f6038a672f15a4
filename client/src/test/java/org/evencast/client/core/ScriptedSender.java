package org.evencast.client.core;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.evencast.fec.code.ReedSolomon;
import org.evencast.wire.Description;
import org.evencast.wire.Heartbeat;
import org.evencast.wire.Layout;
import org.evencast.wire.Lineage;
import org.evencast.wire.Packet;
import org.evencast.wire.PacketWriter;
import org.evencast.wire.Position;
import org.evencast.wire.Sha256;
import org.evencast.wire.Status;
import org.evencast.wire.StreamId;

/** Writes the packets of one stream, as a test chooses. Every object has two blocks. */
final class ScriptedSender {
  static final int SEGMENT = 400;

  /** The source symbols in a block. Higher symbol ids are parity. */
  static final int K = 4;

  /** The last symbol is short, as it mostly is. */
  static final Layout LAYOUT = new Layout(2 * K * SEGMENT - 7, SEGMENT, K);

  final StreamId id;

  // What its heartbeats say.
  long next;
  long retained;
  int stations = 1;
  Lineage lineage = Lineage.NONE;
  List<Heartbeat.Open> open = List.of();
  List<Integer> limited = List.of();
  List<Status.Mark> marks = List.of(new Status.Mark(0, Position.START));

  /** The time of day at which its monotonic clock was 0; with 0 it tells no time of day. */
  long bootMs;

  /** What its descriptions say that each object expands to; 0 if they are not compressed. */
  long expandedSize;

  private final CoreFixture station;
  private final PacketWriter writer;
  private final byte[] out = new byte[PacketWriter.MAX_PACKET];

  ScriptedSender(CoreFixture station, long epoch) {
    this.station = station;
    id = new StreamId("centre", "seviri", epoch);
    writer = new PacketWriter(id);
  }

  static byte[] content(long object) {
    byte[] content = new byte[(int) LAYOUT.size()];
    new Random(object).nextBytes(content);
    return content;
  }

  /** Sends the next object, of which the listed source symbols of block 0 are lost. */
  void send(int... lost) {
    long object = next++;
    info(object);
    for (int symbol = 0; symbol < K; symbol++) {
      if (Arrays.binarySearch(lost, symbol) < 0) {
        symbols(object, 0, symbol);
      }
    }
    symbols(object, 1, 0, 1, 2, 3);
  }

  /** Sends all of an object that has a number already. */
  void resend(long object) {
    info(object);
    symbols(object, 0, 0, 1, 2, 3);
    symbols(object, 1, 0, 1, 2, 3);
  }

  void info(long object) {
    Description description =
        new Description(
            "file-" + object,
            LAYOUT.size(),
            Sha256.of(Sha256.newDigest().digest(content(object))),
            0,
            object + 1,
            id.channelId(),
            id.epoch(),
            new Position(object, object),
            1,
            0,
            expandedSize);
    station.receive(out, writer.info(out, object, LAYOUT, description.encode(), false));
  }

  void symbols(long object, int block, int... ids) {
    for (int symbol : ids) {
      symbol(object, LAYOUT, block, symbol, false);
    }
  }

  void repair(long object, int block, int symbol) {
    symbol(object, LAYOUT, block, symbol, true);
  }

  void symbol(long object, Layout claimed, int block, int symbol, boolean repair) {
    int start = (int) LAYOUT.blockOffset(block);
    byte[] symbols = Arrays.copyOfRange(content(object), start, start + K * SEGMENT);
    int offset = symbol * SEGMENT;
    if (symbol >= K) {
      byte[] parity = new byte[SEGMENT];
      ReedSolomon.of(K).encode(symbols, 0, K, SEGMENT, symbol - K, 1, parity, 0);
      symbols = parity;
      offset = 0;
    }
    station.receive(out, writer.data(out, object, claimed, block, symbol, symbols, offset, repair));
  }

  void heartbeat() {
    Position end = new Position(next, next);
    long passed = open.isEmpty() ? next : open.get(0).from();
    Status status =
        new Status(
            id,
            end,
            new Position(passed, passed),
            new Position(retained, retained),
            marks,
            false,
            null,
            null,
            lineage);
    Heartbeat heartbeat =
        new Heartbeat(
            station.nowNs / 1000,
            bootMs == 0 ? 0 : bootMs + station.nowNs / 1_000_000,
            writer.packets(),
            stations,
            1000,
            next,
            open,
            limited,
            status.encode());
    station.receive(out, writer.message(out, Packet.Kind.HEARTBEAT, heartbeat.encode()));
  }

  /** Lets time pass, with a heartbeat every 100 ms. */
  void idle(long millis) {
    for (long left = millis; left > 0; left -= 100) {
      heartbeat();
      station.pass(Math.min(100, left));
    }
  }
}
