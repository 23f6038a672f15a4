package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.Keyed.files;
import static org.evencast.cli.e2e.Keyed.key;
import static org.evencast.cli.e2e.Keyed.keygen;
import static org.evencast.cli.e2e.Keyed.trust;
import static org.evencast.cli.e2e.Testbed.until;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import org.evencast.client.daemon.Client;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.daemon.Server;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.Checksum;
import org.evencast.wire.Description;
import org.evencast.wire.Heartbeat;
import org.evencast.wire.Layout;
import org.evencast.wire.Lineage;
import org.evencast.wire.Nack;
import org.evencast.wire.Norm;
import org.evencast.wire.Packet;
import org.evencast.wire.PacketWriter;
import org.evencast.wire.Position;
import org.evencast.wire.Report;
import org.evencast.wire.Request;
import org.evencast.wire.Sha256;
import org.evencast.wire.Status;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Bad datagrams against real processes, which an exception on the packet loop would stop. {@code
 * -Devencast.flood=1000000} gives the full size.
 */
class HostileTest {
  private static final int FLOOD = Integer.getInteger("evencast.flood", 3000);
  private static final int SEGMENT = 1280;
  private static final int SIZE_OFFSET = 26;

  @RegisterExtension final Testbed bed = new Testbed();

  private final byte[] out = new byte[PacketWriter.MAX_PACKET];
  private final Random random = new Random(1);
  private String group;
  private Tap tap;

  @BeforeEach
  void listen() throws IOException {
    group = bed.newGroup();
    tap = bed.keep(new Tap(group));
  }

  @ParameterizedTest
  @ValueSource(strings = {"open", "signed", "restricted"})
  @Tag("lab")
  void realFilesArriveThroughAFloodInASmallHeap(String mode) throws Exception {
    String hub = keygen(bed, "hub");
    String north = keygen(bed, "north", "--station");
    Node server =
        bed.server(mode.equals("open") ? "" : key(hub), "rate = '100 Mb/s'")
            .channel(
                "data",
                "address = '" + group + "'",
                mode.equals("restricted") ? "stations = '" + north + ".pub'" : "");
    Node client =
        mode.equals("open") ? bed.client("north") : bed.client("north", trust(hub), key(north));
    Child sender = server.spawn("-Xmx96m");
    Child station = client.table("[limits]", "staging = '100 MB'").spawn("-Xmx96m").awaitReady();
    sender.awaitReady();
    List<WorkloadFile> files = new ArrayList<>(server.submit("data", files("before", 3, 20_000)));
    bed.awaitFiles(files, client.incoming("data"));
    List<byte[]> recording = tap.heard();
    InetSocketAddress source = tap.lastSource();
    int sourceId = Packet.peekSourceId(recording.get(0), 0, 8);
    StreamId stream = new StreamId("hub", "data", epochOf(recording.get(0)));
    PacketWriter forger = new PacketWriter(stream);

    for (int i = 0; i < FLOOD; i++) {
      if (i % (FLOOD / 10) == 0) {
        files.addAll(server.submit("data", files("during" + i + "-", 2, 300_000)));
      }
      tap.send(mutate(recording.get(random.nextInt(recording.size()))));
      tap.send(heartbeat(new StreamId("invented-" + i, "data", 1 + i), 5));
      if (i % 16 == 0) {
        tap.send(hugeFile(forger));
        byte[] nack =
            new Nack(
                    i,
                    sourceId,
                    0,
                    0,
                    stream.epoch(),
                    new Report("s" + i, 0, 0, 0, 0, 0),
                    List.of(Request.objects(0, 30_000)))
                .encode(0, Norm.FEC_SMALL_BLOCK);
        tap.send(random.nextBoolean() ? nack : mutate(nack), source);
      }
    }
    files.addAll(server.submit("data", files("after", 3, 20_000)));

    bed.awaitFiles(files, client.incoming("data"));
    assertThat(Testbed.list(client.directory("incoming"))).hasSameSizeAs(files);
    assertThat(Keyed.metrics(station)).containsPattern("client_bad_packets_total\\S* [1-9]");
    assertThat(Keyed.metrics(sender)).containsPattern("server_bad_packets_total\\S* [1-9]");
    // Without trust, a station answers to wherever the last heartbeat came from.
    if (!mode.equals("open")) {
      assertThat(tap.answers()).as("datagrams sent back to the forger").isZero();
    }
    assertThat(List.of(station.stop(), sender.stop())).containsOnly(0);
  }

  @Test
  void aFileThatAForgedSymbolSpoilsIsAskedForAgain() throws Exception {
    String hub = keygen(bed, "hub");
    Node server =
        bed.server(key(hub)).channel("data", "address = '" + group + "'", "parity = '0%'");
    Server sender = server.startServer();
    Node client = bed.client("north", trust(hub));
    Client station = client.startClient();
    bed.awaitFiles(server.submit("data", files("model", 1, 1_500_000)), client.incoming("data"));
    Packet model = new Packet();
    for (Iterator<byte[]> heard = tap.heard().iterator(); model.kind() != Packet.Kind.DATA; ) {
      byte[] datagram = heard.next();
      model.parse(datagram, 0, datagram.length);
    }
    PacketWriter forger = new PacketWriter(sender.snapshot().channels().get(0).stream());
    until("room", () -> station.snapshot().incomplete() == 0);
    tap.send(
        Arrays.copyOf(
            out,
            forger.data(
                out, model.object() + 1, model.layout(), 0, 0, new byte[SEGMENT], 0, false)));
    until("the forged symbol", () -> station.snapshot().incomplete() == 1);

    bed.awaitFiles(server.submit("data", files("victim", 1, 1_500_000)), client.incoming("data"));
    assertThat(Keyed.count(sender, ServerCounter.REPAIR_PACKETS))
        .isGreaterThan(1_500_000 / SEGMENT);
  }

  @Test
  void hostileNamesAndIndexesWriteNothingOutsideTheDestination() throws Exception {
    Node client =
        bed.client("north", "nack = false", "start = 'oldest'")
            .subscribe("data", "address = '" + group + "'");
    Path outside = bed.directory("outside");
    Files.createSymbolicLink(client.incoming("data").resolve("link"), outside);
    client.startClient();
    List<String> names =
        List.of(
            "../../../outside/up",
            outside + "/absolute",
            "link/through",
            "bell\007",
            "deep/".repeat(40) + "x",
            "fine");
    StreamId stream = new StreamId("forger", "data", 1);
    PacketWriter writer = new PacketWriter(stream);
    byte[] escaping =
        new BundleIndex(List.of(new BundleIndex.Entry(names.get(0), 0, 0, 1, false))).encode();
    byte[] overlong =
        new BundleIndex(List.of(new BundleIndex.Entry("big", 1L << 50, 0, 1, false))).encode();
    int objects = names.size() + 2;

    until(
        "every object's fate",
        () -> {
          tap.send(heartbeat(stream, objects));
          for (int object = 0; object < objects; object++) {
            byte[] body = object == 0 ? escaping : object == 1 ? overlong : new byte[1];
            Sha256 hash = Sha256.of(Sha256.newDigest().digest(body));
            String name = object < 2 ? "" : names.get(object - 2);
            byte[] info =
                new Description(
                        name,
                        body.length,
                        hash,
                        0,
                        1,
                        stream.channelId(),
                        1,
                        new Position(object, object),
                        1,
                        0)
                    .encode();
            Layout layout = new Layout(body.length, SEGMENT, 128, 127);
            tap.send(Arrays.copyOf(out, writer.info(out, object, layout, info, false)));
            tap.send(Arrays.copyOf(out, writer.data(out, object, layout, 0, 0, body, 0, false)));
          }
          return client.ledger().stream()
                  .filter(row -> row.state().isSettled())
                  .mapToLong(row -> row.endFile() - row.file())
                  .sum()
              == objects;
        });

    assertThat(outside).isEmptyDirectory();
    assertThat(Testbed.list(client.directory("incoming"))).containsExactly("data/fine");
  }

  /** A symbol of the largest object that the format can hold, or of one that claims 100 TB. */
  private byte[] hugeFile(PacketWriter forger) {
    Layout largest = new Layout(Layout.maxSize(8900, 200), 8900, 200, 50);
    int length = forger.data(out, random.nextInt(60), largest, 0, 0, new byte[8900], 0, false);
    if (random.nextBoolean()) {
      Norm.put(out, SIZE_OFFSET, 6, 100_000_000_000_000L);
      new Checksum().write(out, length, Norm.DATA_HEADER);
    }
    return Arrays.copyOf(out, length);
  }

  private byte[] heartbeat(StreamId stream, int objects) {
    Position next = new Position(objects, objects);
    Status status =
        new Status(stream, next, next, Position.START, List.of(), false, null, null, Lineage.NONE);
    byte[] beat =
        new Heartbeat(1, 0, 0, 1, 1000, 0, List.of(), List.of(), status.encode()).encode();
    return Arrays.copyOf(out, new PacketWriter(stream).message(out, Packet.Kind.HEARTBEAT, beat));
  }

  /** Cut, grown, random, or changed in its header or anywhere. */
  private byte[] mutate(byte[] real) {
    int length =
        switch (random.nextInt(64)) {
          case 0 -> 1 + random.nextInt(65_000);
          case 1, 2, 3, 4, 5, 6 -> 1 + random.nextInt(real.length);
          default -> real.length;
        };
    byte[] bytes = Arrays.copyOf(real, length);
    if (random.nextInt(16) == 0) {
      random.nextBytes(bytes);
    }
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      bytes[random.nextInt(Math.min(length, random.nextBoolean() ? Norm.MAX_HEADER : length))] =
          (byte) random.nextInt();
    }
    if (random.nextBoolean() && Norm.findSeal(real, 0, real.length) < 0) {
      int at = Nack.isNack(real, 0, real.length) ? 24 : 4 * real[1] - Checksum.BYTES;
      forgeChecksum(bytes, at);
    }
    return bytes;
  }

  /** Anybody can compute one, so it must not be all that protects the code behind it. */
  private static void forgeChecksum(byte[] datagram, int at) {
    if (at + Checksum.BYTES <= datagram.length) {
      new Checksum().write(datagram, datagram.length, at);
    }
  }

  private static long epochOf(byte[] datagram) throws WireException {
    Packet packet = new Packet();
    packet.parse(datagram, 0, datagram.length);
    return packet.epoch();
  }
}
