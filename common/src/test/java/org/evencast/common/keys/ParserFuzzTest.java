package org.evencast.common.keys;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import org.evencast.common.net.Addresses;
import org.evencast.common.net.GroupAddress;
import org.evencast.wire.Announcement;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.Description;
import org.evencast.wire.FileList;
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
import org.evencast.wire.Statement;
import org.evencast.wire.Status;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireException;
import org.evencast.wire.WireWriter;

/**
 * Feeds each parser mutations of valid input. A parser may accept or refuse, and must do nothing
 * else. For a long run, add {@code -Djqwik.tries.default=1000000}.
 */
@PropertyDefaults(edgeCases = EdgeCasesMode.NONE, shrinking = ShrinkingMode.OFF)
class ParserFuzzTest {
  private static final int MUTANTS = 8;
  private static final int CHECKSUM_FIELD = 6;
  private static final StreamId STREAM = new StreamId("hub", "data", 1_700_000_000_000L);
  private static final Position AT = new Position(70_000, 90_000);
  private static final Layout LAYOUT = new Layout(300_000, 64, 128, 127);
  private static final OwnKey STATION = OwnKey.generate(KeyType.STATION);
  private static final SharedKey KEY = SharedKey.random();

  private static final byte[] STATUS =
      new Status(
              STREAM,
              AT,
              AT,
              Position.START,
              List.of(new Status.Mark(5, AT)),
              true,
              Addresses.parseUnicast("192.0.2.1:4710"),
              ":8472",
              Lineage.NONE)
          .encode();
  private static final byte[] INFO =
      new Description("a/b", 300_000, Sha256.of(new byte[32]), 1, 2, 3, 4, AT, 1, 0).encode();
  private static final byte[] KEY_PAGE =
      KeyPage.encode(
              new KeyPage.Edition(1, 2, 3, STATION.identity()),
              KEY,
              KEY,
              List.of(new Pairing(KEY.secret(), STATION.identity(), STATION.identity(), 1)))
          .get(0);

  private interface Parser {
    Object parse(byte[] bytes) throws WireException;
  }

  @Provide
  Arbitrary<Long> seeds() {
    return Arbitraries.randomValue(Random::nextLong);
  }

  @Property(seed = "1")
  void datagrams(@ForAll("seeds") long seed) {
    PacketWriter writer = new PacketWriter(STREAM);
    writer.useChecksums(seed % 5 == 0); // Little gets past a checksum to the parsers behind it.
    byte[] out = new byte[400];
    byte[] beat =
        new Heartbeat(1, 2, 3, 4, 5, 60, List.of(new Heartbeat.Open(7, 9, 2)), List.of(8), STATUS)
            .encode();
    int length =
        switch ((int) (seed & 3)) {
          case 0 -> writer.data(out, 9, LAYOUT, 1, 2, new byte[64], 0, false);
          case 1 -> writer.message(out, Packet.Kind.HEARTBEAT, beat);
          case 2 -> writer.flush(out, 9, LAYOUT);
          default -> writer.probe(out, 5);
        };
    fuzz(
        seed,
        Arrays.copyOf(out, length),
        bytes -> {
          Packet packet = new Packet();
          packet.parse(bytes, 0, bytes.length);
          return switch (packet.kind()) {
            case HEARTBEAT -> Heartbeat.decode(packet.reader()).blocksSent(8);
            case DATA, INFO -> packet.fits(packet.hasLayout() ? packet.layout() : LAYOUT);
            case PROBE -> packet.probeUs();
            default -> packet.kind();
          };
        });
  }

  @Property(seed = "1")
  void nacks(@ForAll("seeds") long seed) {
    List<Request> requests =
        List.of(
            Request.objects(5, 9), Request.blocks(10, 1, 4), Request.symbols(11, 2, 128, 128, 140));
    byte[] nack =
        new Nack(1, 2, 3, 4, 5, new Report("north", 1, 2, 3, 4, 5), requests)
            .encode(0, Norm.FEC_SMALL_BLOCK);
    nack[24] = seed % 5 == 0 ? nack[24] : 99; // The checksum becomes an unknown extension.
    fuzz(seed, nack, bytes -> Nack.decode(bytes, 0, bytes.length));
    if (seed % 8 == 0) {
      fuzz(
          seed,
          SealedNack.seal(new PacketSealer(KEY), nack),
          bytes -> {
            int seal = Norm.findSeal(bytes, 0, bytes.length);
            return seal < 0
                ? seal
                : SealedNack.open(new PacketOpener(KEY, bytes, seal, 64), bytes, 0, bytes.length);
          });
    }
  }

  @Property(seed = "1")
  void statements(@ForAll("seeds") long seed) {
    FileList.Builder list = new FileList.Builder();
    list.add(new FileList.Entry(5, 6, true, false, "näme-1", 10, false, false));
    list.add(new FileList.Entry(5, 7, false, true, "näme-2", 10, true, false));
    GroupAddress group = GroupAddress.parse("192.0.2.1@232.1.1.1:4701");
    List<Announcement.Channel> channels =
        List.of(new Announcement.Channel("data", 4, group.group(), group.source(), true));

    fuzzStatement(seed, INFO, Description::decode);
    fuzzStatement(seed, STATUS, Status::decode);
    fuzzStatement(seed, list.encode(1, 2), FileList::decode);
    fuzzStatement(seed, new Announcement("hub", 1, 0, 1, channels).encode(), Announcement::decode);
    fuzzStatement(seed, KEY_PAGE, bytes -> KeyPage.decode(bytes).names(STATION.identity()));
    fuzz(seed, INFO, bytes -> Signatures.signer(Statement.DESCRIPTION, bytes));
  }

  @Property(seed = "1")
  void bundleIndexes(@ForAll("seeds") long seed) {
    byte[] index =
        new BundleIndex(
                List.of(
                    new BundleIndex.Entry("dir/one", 3, 5, 6, false),
                    new BundleIndex.Entry("dir/two", 9, 4, 7, true),
                    new BundleIndex.Entry("é", 5, 4, 8, false)))
            .encode();
    fuzz(
        seed,
        Arrays.copyOf(index, index.length + 8),
        bytes -> {
          BundleIndex decoded = BundleIndex.decode(bytes, bytes.length);
          assertThat(decoded.bodyBytes()).isBetween(0L, (long) bytes.length);
          return decoded;
        });
  }

  @Property(seed = "1")
  void keyFiles(@ForAll("seeds") long seed) {
    Random random = new Random(seed);
    String line =
        new String(
            mutate((STATION.identity().text() + " north\n").getBytes(UTF_8), random), ISO_8859_1);
    List<String> messages = new ArrayList<>();
    KeyFiles.parsePublic(line, KeyType.STATION, messages::add);
    try {
      KeyFiles.parsePrivate(
          KeyFiles.pair(mutate(STATION.pkcs8(), random), STATION.identity()), KeyType.STATION);
      KeyFiles.parsePrivate(
          new String(
              mutate(KeyFiles.pair(STATION.pkcs8(), STATION.identity()).getBytes(UTF_8), random),
              ISO_8859_1),
          KeyType.STATION);
    } catch (IllegalArgumentException e) {
      messages.add(e.getMessage());
    }
    assertThat(messages).allMatch(message -> message.matches("(\\d+: )?this [a-zA-Z ,.';]{10,90}"));
  }

  /** With the checksum mended, as a forger would, so that the mutants reach the fields. */
  private static void fuzzStatement(long seed, byte[] valid, Parser parser) {
    fuzz(
        seed,
        Arrays.copyOf(valid, valid.length - CHECKSUM_FIELD),
        bytes -> parser.parse(Statement.finish(new WireWriter().raw(bytes))));
  }

  private static void fuzz(long seed, byte[] valid, Parser parser) {
    assertThat(accepts(parser, valid)).as("the valid input is accepted").isTrue();
    Random random = new Random(seed);
    for (int i = 0; i < MUTANTS; i++) {
      accepts(parser, mutate(valid, random));
    }
  }

  private static boolean accepts(Parser parser, byte[] bytes) {
    try {
      parser.parse(bytes);
      return true;
    } catch (WireException e) {
      return false;
    } catch (RuntimeException e) {
      throw new AssertionError("for " + HexFormat.of().formatHex(bytes), e);
    }
  }

  private static byte[] mutate(byte[] valid, Random random) {
    byte[] bytes = valid.clone();
    for (int left = 1 + random.nextInt(3); left > 0 && bytes.length > 0; left--) {
      int at = random.nextInt(bytes.length);
      switch (random.nextInt(8)) {
        case 0 -> bytes = Arrays.copyOf(bytes, random.nextInt(bytes.length + 8));
        case 1 -> bytes[at] ^= (byte) (1 << random.nextInt(8));
        case 2 -> bytes[at] += (byte) (random.nextInt(9) - 4);
        case 3 ->
            Arrays.fill(
                bytes,
                at,
                Math.min(bytes.length, at + 1 + random.nextInt(9)),
                (byte) -random.nextInt(2));
        case 4, 5 -> bytes = spliceNumber(bytes, at, random);
        default -> bytes[at] = (byte) random.nextInt();
      }
    }
    return bytes;
  }

  /** Puts a number near a power of two in a byte's place, and lengthens what may enclose it. */
  private static byte[] spliceNumber(byte[] bytes, int at, Random random) {
    byte[] grown =
        new WireWriter()
            .raw(Arrays.copyOf(bytes, at))
            .number((1L << random.nextInt(64)) - random.nextInt(2))
            .raw(Arrays.copyOfRange(bytes, at + 1, bytes.length))
            .toBytes();
    for (int i = 0; i < at; i++) {
      if (i + grown[i] >= at && i + grown[i] < bytes.length && random.nextBoolean()) {
        grown[i] += (byte) (grown.length - bytes.length);
      }
    }
    return grown;
  }
}
