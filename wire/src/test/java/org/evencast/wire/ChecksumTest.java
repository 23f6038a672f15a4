package org.evencast.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ChecksumTest {
  private static final StreamId STREAM = new StreamId("darmstadt", "seviri", 0x0193_0000_1234L);
  private static final Layout LAYOUT = new Layout(3, 1280, 128);
  private static final byte[] CONTENT = {1, 2, 3};

  private final PacketWriter writer = new PacketWriter(STREAM);

  private static byte[] written(ToIntFunction<byte[]> write) {
    byte[] out = new byte[PacketWriter.MAX_PACKET];
    return Arrays.copyOf(out, write.applyAsInt(out));
  }

  private List<byte[]> everyKind() {
    return Stream.<ToIntFunction<byte[]>>of(
            out -> writer.data(out, 5, LAYOUT, 0, 0, CONTENT, 0, false),
            out -> writer.info(out, 5, LAYOUT, CONTENT, false),
            out -> writer.flush(out, 5, LAYOUT),
            out -> writer.squelch(out, 5),
            out -> writer.probe(out, 5),
            out -> writer.message(out, Packet.Kind.HEARTBEAT, CONTENT),
            out -> writer.message(out, Packet.Kind.FILE_LIST, CONTENT),
            out -> writer.message(out, Packet.Kind.ANNOUNCEMENT, CONTENT))
        .map(ChecksumTest::written)
        .toList();
  }

  private static boolean passesAsChecked(byte[] datagram) {
    Packet packet = new Packet();
    try {
      packet.parse(datagram, 0, datagram.length);
      return packet.hasChecksumOrSeal() || packet.isBareHeartbeat();
    } catch (WireException e) {
      return false;
    }
  }

  @Test
  void hasTheDocumentedBytes() {
    byte[] datagram = HexFormat.of().parseHex("3132333435" + "00".repeat(8) + "36373839");
    new Checksum().write(datagram, datagram.length, 5);

    assertThat(HexFormat.of().formatHex(datagram)).isEqualTo("3132333435680200009070efc436373839");
  }

  @Test
  void noChangeOfOneByteGoesUnseenInAnyKindOfPacket() {
    for (byte[] datagram : everyKind()) {
      assertThat(passesAsChecked(datagram)).isTrue();
      for (int at = 0; at < datagram.length; at++) {
        for (int change = 1; change < 256; change++) {
          byte[] damaged = datagram.clone();
          damaged[at] ^= (byte) change;
          assertThat(passesAsChecked(damaged)).as("byte %d xor %d", at, change).isFalse();
        }
      }
    }
  }

  @Test
  void noCheckedPacketLooksSealed() {
    assertThat(everyKind()).allMatch(datagram -> Norm.findSeal(datagram, 0, datagram.length) < 0);
  }

  @Test
  void aDamagedNackIsRefused() {
    Report report = new Report("north", 1, 2, 3, 4, 5);
    byte[] nack =
        new Nack(1, 2, 3, 4, 5, report, List.of(Request.objects(5, 9)))
            .encode(0, Norm.FEC_SMALL_BLOCK);
    nack[5] ^= 1;

    assertThatThrownBy(() -> Nack.decode(nack, 0, nack.length)).hasMessageContaining("damaged");
  }
}
