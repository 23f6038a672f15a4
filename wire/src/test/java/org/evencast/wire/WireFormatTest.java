package org.evencast.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class WireFormatTest {
  private static final StreamId STREAM = new StreamId("darmstadt", "seviri", 0x0193_0000_1234L);
  private static final long FAR = 1L << 44;

  @Test
  void aDataPacketHasTheDocumentedBytes() throws WireException {
    byte[] out = new byte[PacketWriter.MAX_PACKET];
    PacketWriter writer = new PacketWriter(STREAM);
    writer.useChecksums(false);
    writer.advertiseGrtt(100_000_000);
    Layout layout = new Layout(3, 1280, 128);
    int length = writer.data(out, 0x2_0005, layout, 0, 0, new byte[] {1, 2, 3}, 0, false);
    Packet packet = new Packet();
    packet.parse(out, 0, length);

    assertThat(HexFormat.of().formatHex(out, 0, length))
        .isEqualTo(
            "120e0000"
                + String.format("%08x", STREAM.sourceId())
                + "12348842"
                + "14810005"
                + "0000000000010000"
                + "4004000000000003000005000080007f"
                + "64040100019300001234000000000002"
                + "010203");
    assertThat(packet.object()).isEqualTo(0x2_0005);
    assertThat(packet.epoch()).isEqualTo(STREAM.epoch());
    assertThat(packet.layout()).isEqualTo(layout);
  }

  @Property(tries = 300, seed = "1")
  void blocksTileAnObjectEvenlyLargerFirst(
      @ForAll @LongRange(max = 3_000_000) long size,
      @ForAll @IntRange(min = 512, max = 8900) int segment,
      @ForAll @IntRange(min = 1, max = 254) int most) {
    Layout layout = new Layout(size, segment, most);
    long offset = 0;
    for (int block = 0; block < layout.blocks(); block++) {
      assertThat(layout.blockOffset(block)).isEqualTo(offset);
      assertThat(layout.blockLength(block))
          .isBetween(layout.blockLength(0) - 1, layout.blockLength(Math.max(0, block - 1)))
          .isLessThanOrEqualTo(most);
      for (int symbol = 0; symbol < layout.blockLength(block); symbol++) {
        offset += layout.symbolBytes(block, symbol);
      }
    }
    assertThat(offset).isEqualTo(size);
  }

  @Test
  void theLargestDescriptionFitsASegmentWithItsSignature() throws WireException {
    String name = "é".repeat(Description.maxNameBytes(1280) / 2);
    Sha256 hash = Sha256.of(new byte[32]);
    Position position = new Position(1L << 61, 1L << 61);
    Description description =
        new Description(
            name, FAR, hash, Long.MIN_VALUE, 1L << 60, -1, (1L << 48) - 1, position, 1, 0);
    byte[] info = description.encode();

    assertThat(info.length + Statement.SIGNATURE_ROOM).isLessThanOrEqualTo(1280);
    assertThat(Description.decode(info)).isEqualTo(description);
    info[3] ^= 1;
    assertThatThrownBy(() -> Description.decode(info)).hasMessageContaining("checksum");
  }

  @Test
  void soDoesThatOfACompressedFileOfTerabytesAfterAClockWasYearsAhead() throws WireException {
    String name = "n".repeat(Description.maxNameBytes(1280));
    Position position = new Position(30_000_000_000L, 30_000_000_000L);
    long ms = 4_000_000_000_000L;
    long terabytes = 4_000_000_000_000L;
    Description description =
        new Description(
            name,
            terabytes,
            Sha256.of(new byte[32]),
            ms * 1_000_000,
            ms * 1000,
            -1,
            ms,
            position,
            1,
            1L << 48,
            terabytes + 1);
    byte[] info = description.encode();

    assertThat(info.length + Statement.SIGNATURE_ROOM).isLessThanOrEqualTo(1280);
    assertThat(Description.decode(info)).isEqualTo(description);
  }

  @Test
  void onlyACompressedObjectHasAFieldForThat() throws WireException {
    byte[] info =
        new Description("a", 9, Sha256.of(new byte[32]), 1, 2, 3, 4, Position.START, 1, 0).encode();

    assertThat(Statement.DESCRIPTION.read(info).has(7)).isFalse();
    assertThat(Description.decode(info).originalSize()).isEqualTo(9);
  }

  @Test
  void theLargestHeartbeatFitsACommand() throws WireException {
    String name = "n".repeat(StreamId.MAX_NAME);
    Position next = new Position(FAR, FAR);
    Status.Mark mark = new Status.Mark(1L << 40, new Position(FAR - (1L << 34), FAR - (1L << 34)));
    List<Lineage.Ancestor> ancestors = new ArrayList<>();
    Position end = next;
    for (long i = 1; i <= Lineage.MAX_ANCESTORS; i++) {
      Position first = new Position(end.object() - (1L << 34), end.file() - (1L << 34));
      ancestors.add(
          0, new Lineage.Ancestor(STREAM.epoch() - (i << 34), first, end, i % 2 == 0, i > 2));
      end = first;
    }
    Lineage lineage = new Lineage(STREAM.epoch() + (1L << 34), next, true, true, ancestors);
    Status status =
        new Status(
            new StreamId(name, name, STREAM.epoch()),
            next,
            next,
            next,
            Collections.nCopies(Status.MAX_MARKS, mark),
            true,
            new InetSocketAddress("2001:db8::1", 4700),
            "u".repeat(Status.MAX_URL),
            lineage);
    List<Heartbeat.Open> open = new ArrayList<>();
    for (long i = Heartbeat.MAX_OPEN; i > 0; i--) {
      open.add(new Heartbeat.Open(FAR - 1_000_000 * i, FAR - 1_000_000 * i + 200, 1_000_000));
    }
    List<Integer> limited = Collections.nCopies(Heartbeat.MAX_LIMITED, -2);
    byte[] bytes =
        new Heartbeat(1L << 50, FAR, FAR, 20_000, 60_000, FAR, open, limited, status.encode())
            .encode();
    Heartbeat read = Heartbeat.decode(new WireReader(bytes));

    assertThat(1 + bytes.length + Statement.SIGNATURE_ROOM).isLessThanOrEqualTo(Norm.MAX_CONTROL);
    assertThat(read.open()).isEqualTo(open);
    assertThat(read.limited()).isEqualTo(limited);
    assertThat(Status.decode(read.status())).isEqualTo(status);
  }

  @Test
  void aNackKeepsItsNumbersAcrossAWrapOfTheObjectId() throws WireException {
    long base = FAR - 3;
    Nack nack =
        new Nack(
            5,
            STREAM.sourceId(),
            0x1234,
            7_000_001,
            STREAM.epoch(),
            new Report("tromsø", 10_000, 4000, 12, 2, 1),
            List.of(
                Request.symbols(base + 9, 70_000, 128, 130, 133),
                Request.blocks(base + 9, 3, 3),
                Request.infos(base + 4, base + 4),
                Request.objects(base, base + 7)));
    byte[] bytes = nack.encode(1, Norm.FEC_SMALL_BLOCK);

    assertThat(Nack.decode(bytes, 0, bytes.length)).isEqualTo(nack);
  }

  @Test
  void announcementsOfManyChannelsArePagedWithinACommand() throws WireException {
    InetSocketAddress group = new InetSocketAddress("ff35::77:2", 4701);
    List<Announcement.Channel> channels =
        IntStream.range(0, 200)
            .mapToObj(i -> new Announcement.Channel("c" + i, FAR, group, group.getAddress(), true))
            .toList();
    List<Announcement.Channel> read = new ArrayList<>();
    for (Announcement page : Announcement.paginate("s".repeat(64), FAR, channels)) {
      assertThat(page.encode().length + Statement.SIGNATURE_ROOM).isLessThan(Norm.MAX_CONTROL);
      read.addAll(Announcement.decode(page.encode()).channels());
    }

    assertThat(read).isEqualTo(channels);
  }

  @Test
  void aBundleWhoseIndexClaimsOtherSizesIsRefused() throws WireException {
    BundleIndex index =
        new BundleIndex(
            List.of(
                new BundleIndex.Entry("a/één", 2, -5, 100, false),
                new BundleIndex.Entry("a/éénder", 900, 6, 100, true)));
    byte[] bundle = new WireWriter().raw(index.encode()).fixed(0, 3).toBytes();

    assertThat(BundleIndex.decode(bundle, bundle.length - 1)).isEqualTo(index);
    assertThatThrownBy(() -> BundleIndex.decode(bundle, bundle.length))
        .hasMessageContaining("does not match");
  }
}
