package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.evencast.cli.e2e.Frozen.V1;
import static org.evencast.cli.e2e.Testbed.until;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.evencast.client.daemon.Client;
import org.evencast.common.files.Utf8Paths;
import org.evencast.common.keys.KeyFiles;
import org.evencast.common.keys.KeyType;
import org.evencast.common.keys.Seal;
import org.evencast.common.keys.SealedBody;
import org.evencast.common.keys.SharedKey;
import org.evencast.probe.capture.CaptureReader;
import org.evencast.reception.amt.AmtMessage;
import org.evencast.wire.Description;
import org.evencast.wire.Norm;
import org.evencast.wire.WireException;
import org.evencast.wire.WireReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Every later version must read what version 1 sent. Never change the fixtures to suit it. */
class FrozenWireTest {
  private static final int OPEN = 4701;
  private static final int CLOSED = 4702;
  private static final int STALE = 4703;

  @RegisterExtension final Testbed bed = new Testbed();

  private final List<Captured> capture = new ArrayList<>();
  private Path keys;

  @SuppressWarnings("ArrayRecordComponent") // They are never compared.
  private record Captured(int port, boolean tunnelled, byte[] bytes) {
    boolean isCommand() {
      return bytes[0] == 0x13;
    }

    boolean isFirstSourceSymbol() {
      return bytes[0] == 0x12 && bytes[22] == 0 && bytes[23] == 0;
    }
  }

  @BeforeEach
  void readFixtures() throws IOException {
    keys = Frozen.keys(bed.directory(""));
    CaptureReader.read(
        V1.resolve("wire.pcap"),
        datagram -> {
          byte[] bytes = new byte[datagram.payload().remaining()];
          datagram.payload().get(bytes);
          int port = datagram.destination().getPort();
          boolean amt = port == AmtMessage.PORT || datagram.source().getPort() == AmtMessage.PORT;
          capture.add(new Captured(port, amt, bytes));
        });
  }

  @Test
  void readsEveryPacketToItsValues() throws Exception {
    Transcript transcript = transcript();
    List<String> lines = new ArrayList<>();
    for (Captured packet : capture) {
      String line = packet.tunnelled ? transcript.amt(packet.bytes) : transcript.norm(packet.bytes);
      lines.add(packet.port + " " + line);
    }

    assertThat(lines).isNotEmpty().isEqualTo(Files.readAllLines(V1.resolve("wire.txt")));
  }

  @Test
  void readsTheAnswersOfCatchUp() throws Exception {
    WireReader infos = new WireReader(Files.readAllBytes(V1.resolve("catch-up/infos.bin")));
    List<String> names = new ArrayList<>();
    while (infos.hasMore()) {
      names.add(Description.decode(infos.counted().rest()).name());
    }
    assertThat(names).containsExactly("", "image.bin", "empty");

    byte[] first = on(CLOSED).get(0).bytes;
    SharedKey key = transcript().key(Seal.keyId(first, Norm.findSeal(first, 0, first.length)));
    try (InputStream sealed = Files.newInputStream(V1.resolve("catch-up/sealed.bin"))) {
      assertThat(SealedBody.open(key, SealedBody.path(key, "objects/0", null), sealed))
          .hasBinaryContent(Frozen.content("secret.txt", 2000));
    }
  }

  @Test
  void aStationRebuildsTheFilesFromTheirParity() throws Exception {
    Node north =
        bed.client(
            "north",
            "nack = false",
            "start = 'oldest'",
            Keyed.trust(keys.resolve("hub").toString()),
            Keyed.key(keys.resolve("north").toString()));
    Map<Integer, Tap> taps = new HashMap<>();
    for (int port : List.of(OPEN, CLOSED, STALE)) {
      String group = bed.newGroup();
      north.subscribe("*", "address = '" + group + "'");
      taps.put(port, bed.keep(new Tap(group)));
    }
    Client client = north.startClient();

    // Signatures are checked in the background, and a replay does not give them time.
    for (int port : taps.keySet()) {
      taps.get(port)
          .play(on(port).stream().takeWhile(Captured::isCommand).map(Captured::bytes).toList());
    }
    until("the streams", () -> client.snapshot().streams().size() == taps.size());
    for (int port : taps.keySet()) {
      taps.get(port)
          .play(
              on(port).stream()
                  .dropWhile(Captured::isCommand)
                  .filter(packet -> port == STALE || !packet.isFirstSourceSymbol())
                  .map(Captured::bytes)
                  .toList());
    }
    Listing.awaitCount(north, "delivered", 7);
    Listing.awaitCount(north, "expired", 1);

    assertArrived(north.incoming("open"), "news/a.txt", 100);
    assertArrived(north.incoming("open"), "news/b.txt", 0);
    assertArrived(north.incoming("open"), "news/été.txt", 300);
    assertArrived(north.incoming("open"), "image.bin", 10_000);
    assertArrived(north.incoming("open"), "empty", 0);
    assertArrived(north.incoming("closed"), "secret.txt", 2000);
    assertArrived(north.incoming("stale"), "ahead.bin", 66_000);
    assertThat(Listing.field(Listing.files(north, "--state", "expired"), "name"))
        .containsExactly("late.txt");
  }

  @Test
  void refusesAPacketOfANewerVersion() {
    byte[] data =
        on(OPEN).stream().filter(Captured::isFirstSourceSymbol).findFirst().orElseThrow().bytes;
    data[42] = (byte) 200;

    assertThatThrownBy(() -> Transcript.parse(data))
        .isInstanceOf(WireException.class)
        .hasMessageContaining("newer wire format");
  }

  static void assertArrived(Path directory, String name, int size) throws IOException {
    Path file = Utf8Paths.resolve(directory, name);
    assertThat(Files.readAllBytes(file)).as(name).isEqualTo(Frozen.content(name, size));
    assertThat(Files.getLastModifiedTime(file).toMillis()).isEqualTo(1000 * Frozen.MODIFIED_S);
  }

  private List<Captured> on(int port) {
    return capture.stream().filter(packet -> packet.port == port).toList();
  }

  private Transcript transcript() throws Exception {
    Transcript transcript =
        new Transcript(
            KeyFiles.trusted("hub.pub", keys::resolve).get(0),
            KeyFiles.readPrivate(keys.resolve("north.key"), KeyType.STATION));
    for (Captured packet : on(CLOSED)) {
      transcript.learn(packet.bytes);
    }
    return transcript;
  }
}
