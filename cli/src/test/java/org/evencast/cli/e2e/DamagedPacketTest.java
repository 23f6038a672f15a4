package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.Keyed.files;
import static org.evencast.cli.e2e.Keyed.key;
import static org.evencast.cli.e2e.Keyed.keygen;
import static org.evencast.cli.e2e.Keyed.trust;
import static org.evencast.cli.e2e.Testbed.until;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.evencast.client.core.ClientCounter;
import org.evencast.client.daemon.Client;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.wire.Norm;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A one-way station behind equipment that copies a group to another, and changes some bytes. */
class DamagedPacketTest {
  private static final int DATA = 0x12;
  private static final int SYMBOL_ID = 22;
  private static final int CHECKSUM_BYTES = 8;

  @RegisterExtension final Testbed bed = new Testbed();

  private Node server;
  private Node client;
  private Client station;
  private Tap upstream;
  private Tap downstream;
  private int copied;

  private void start(String mode) throws IOException {
    String hub = keygen(bed, "hub");
    String north = keygen(bed, "north", "--station");
    String sent = bed.newGroup();
    String received = bed.newGroup();
    upstream = bed.keep(new Tap(sent));
    downstream = bed.keep(new Tap(received));
    boolean open = mode.equals("open");
    server =
        bed.server(open ? "" : key(hub), "rate = '20 Mb/s'")
            .channel(
                "data",
                "address = '" + sent + "'",
                "parity = '30%'",
                mode.equals("restricted") ? "stations = '" + north + ".pub'" : "");
    client =
        bed.client("north", "nack = false", open ? "" : trust(hub), open ? "" : key(north))
            .subscribe("data", "address = '" + received + "'");
    server.startServer();
    station = client.startClient();
    until(
        "the stream",
        () -> {
          copy(UnaryOperator.identity());
          return !station.snapshot().streams().isEmpty();
        });
  }

  private void copy(UnaryOperator<byte[]> fault) throws IOException {
    List<byte[]> heard = upstream.heard();
    while (copied < heard.size()) {
      downstream.send(fault.apply(heard.get(copied++).clone()));
    }
  }

  private void deliverThrough(String name, UnaryOperator<byte[]> fault) throws IOException {
    List<WorkloadFile> files = server.submit("data", files(name, 1, 40_000));
    until(
        "the file " + name,
        () -> {
          copy(fault);
          return Testbed.list(client.incoming("data")).contains(files.get(0).name());
        });
    bed.awaitFiles(files, client.incoming("data"));
  }

  /**
   * Changes the content of symbol 3; and of symbol 4 too, with the type of its checksum or seal.
   */
  private static byte[] damaged(byte[] packet) {
    long symbol = packet[0] == DATA ? Norm.get(packet, SYMBOL_ID, 2) : -1;
    if (symbol == 3 || symbol == 4) {
      Norm.put(packet, 500, 4, ~Norm.get(packet, 500, 4));
    }
    if (symbol == 4) {
      packet[Norm.DATA_HEADER] = 99;
    }
    return packet;
  }

  private static byte[] withoutChecksum(byte[] packet) {
    int header = 4 * packet[1];
    byte[] bare = Arrays.copyOf(packet, packet.length - CHECKSUM_BYTES);
    System.arraycopy(packet, header, bare, header - CHECKSUM_BYTES, packet.length - header);
    bare[1] = (byte) ((header - CHECKSUM_BYTES) / 4);
    return bare;
  }

  @ParameterizedTest
  @ValueSource(strings = {"open", "signed", "restricted"})
  void aDamagedPacketIsCountedAndParityMendsIt(String mode) throws IOException {
    start(mode);
    long badBefore = Keyed.count(station, ClientCounter.BAD_PACKETS);
    deliverThrough("image", DamagedPacketTest::damaged);

    assertThat(Keyed.count(station, ClientCounter.BAD_PACKETS) - badBefore).isEqualTo(2);
    assertThat(Keyed.count(station, ClientCounter.SYMBOLS_FROM_PARITY)).isEqualTo(2);
  }

  @Test
  void aStreamMayLoseItsChecksumsAndRegainThem() throws IOException {
    start("open");
    deliverThrough("before", DamagedPacketTest::damaged);

    // A server that starts, with whatever release, begins with a heartbeat.
    copy(UnaryOperator.identity());
    downstream.send(withoutChecksum(upstream.heard().get(0)));
    deliverThrough("downgraded", DamagedPacketTest::withoutChecksum);
    deliverThrough("upgraded", DamagedPacketTest::damaged);
  }
}
