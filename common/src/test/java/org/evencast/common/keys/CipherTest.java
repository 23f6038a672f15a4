package org.evencast.common.keys;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.evencast.wire.Announcement;
import org.evencast.wire.Norm;
import org.evencast.wire.Packet;
import org.evencast.wire.PacketWriter;
import org.evencast.wire.Statement;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class CipherTest {
  private static final StreamId STREAM = new StreamId("hub", "data", 7);

  private final SharedKey key = SharedKey.random();
  private final PacketWriter writer = new PacketWriter(STREAM);
  private final byte[] out = new byte[PacketOpener.room(2000)];

  CipherTest() {
    writer.useChecksums(false);
  }

  @Test
  void derivesAsInRfc5869() {
    HexFormat hex = HexFormat.of();
    Secret derived =
        new Secret(hex.parseHex("0b".repeat(22)))
            .derive(
                hex.parseHex("000102030405060708090a0b0c"), hex.parseHex("f0f1f2f3f4f5f6f7f8f9"));

    assertThat(hex.formatHex(derived.bytes()))
        .isEqualTo("3cb25f25faacd57a90434f64d0362f2a2d2d0a90cf1a5a4c5db02d56ecc4c5bf");
  }

  @ParameterizedTest
  @EnumSource(names = {"FILE_LIST", "KEYS"})
  void aChangeToAnyBitOrACutIsRefused(Packet.Kind kind) throws WireException {
    byte[] sealed = seal(new PacketSealer(key), kind);
    PacketOpener opener = opener(sealed);

    for (int bit = 16; bit < 8 * sealed.length; bit++) {
      byte[] changed = sealed.clone();
      changed[bit / 8] ^= (byte) (1 << bit % 8);
      assertThat(open(opener, changed)).as("bit %d", bit).isFalse();
    }
    assertThat(open(opener, Arrays.copyOf(sealed, sealed.length - 1))).isFalse();
    assertThat(open(opener, sealed)).isTrue();

    Packet packet = new Packet();
    packet.parse(out, 0, sealed.length);
    assertThat(packet.kind()).isEqualTo(kind);
    assertThat(packet.content()).asString(UTF_8).isEqualTo("secret");
    assertThat(new String(sealed, ISO_8859_1).contains("secret"))
        .isEqualTo(kind == Packet.Kind.KEYS);
  }

  @Test
  void opensReorderedPacketsOnceAndRefusesVeryLateOnes() {
    PacketSealer sealer = new PacketSealer(key);
    List<byte[]> packets =
        IntStream.range(0, 300).mapToObj(i -> seal(sealer, Packet.Kind.FILE_LIST)).toList();
    PacketOpener opener = opener(packets.get(0));

    for (int index : new int[] {5, 3, 100, 4, 133, 131, 299, 172}) {
      assertThat(open(opener, packets.get(index))).as("first %d", index).isTrue();
      assertThat(open(opener, packets.get(index))).as("second %d", index).isFalse();
    }
    assertThat(open(opener, packets.get(171))).isFalse();
  }

  @Test
  void drawsANewSaltBeforeItsCounterRunsOut() {
    PacketSealer sealer = new PacketSealer(key, 1);
    byte[] first = seal(sealer, Packet.Kind.FILE_LIST);
    byte[] second = seal(sealer, Packet.Kind.FILE_LIST);

    assertThat(opener(first).fits(second, Norm.findSeal(second, 0, second.length))).isFalse();
    assertThat(open(opener(second), second)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 16_383, 16_384, 16_385, 50_000})
  void aBodyIsReadOnlyWholeAndAsTheAnswerToItsOwnRequest(int size) throws IOException {
    byte[] plain = Secret.randomBytes(size);
    SealedBody body =
        new SealedBody(
            key,
            "a",
            (at, buffer, length) -> System.arraycopy(plain, (int) at, buffer, 0, length),
            size);
    byte[] sealed = new byte[(int) body.length()];
    body.readNext(sealed, sealed.length);
    byte[] shortened = sealed.clone();
    Norm.put(shortened, Gcm.SALT_BYTES, 8, size > 16_384 ? 16_384 : size + 1);

    assertThat(read(key, "a", sealed)).isEqualTo(plain);
    assertThatThrownBy(() -> read(key, "b", sealed)).hasMessageContaining("not authentic");
    assertThatThrownBy(() -> read(SharedKey.random(), "a", sealed))
        .hasMessageContaining("not authentic");
    assertThatThrownBy(() -> read(key, "a", Arrays.copyOf(sealed, sealed.length - 1)))
        .isInstanceOf(EOFException.class);
    assertThatThrownBy(() -> read(key, "a", shortened)).isInstanceOf(IOException.class);
  }

  @Test
  void aSignatureHoldsForOneKeyOneKindAndEveryByte() {
    OwnKey own = OwnKey.generate(KeyType.SERVER);
    byte[] plain = new Announcement("hub", 1, 0, 1, List.of()).encode();
    byte[] signed = Signatures.sign(own, Statement.ANNOUNCEMENT, plain);
    byte[] transplanted = signed.clone();
    System.arraycopy(
        new Announcement("hub", 2, 0, 1, List.of()).encode(), 0, transplanted, 0, plain.length);

    assertThat(signed.length - plain.length).isLessThanOrEqualTo(Statement.SIGNATURE_ROOM);
    assertThat(Signatures.verify(own.identity(), Statement.ANNOUNCEMENT, signed)).isTrue();
    assertThat(Signatures.verify(own.identity(), Statement.STATUS, signed)).isFalse();
    assertThat(
            Signatures.verify(
                OwnKey.generate(KeyType.SERVER).identity(), Statement.ANNOUNCEMENT, signed))
        .isFalse();
    assertThat(List.of(plain, transplanted, Arrays.copyOf(signed, signed.length + 1)))
        .noneMatch(
            statement -> Signatures.verify(own.identity(), Statement.ANNOUNCEMENT, statement));
  }

  private byte[] seal(PacketSealer sealer, Packet.Kind kind) {
    byte[] packet = new byte[100];
    int length = writer.message(packet, kind, "secret".getBytes(UTF_8));
    byte[] sealed = new byte[PacketSealer.room(length)];
    assertThat(sealer.seal(packet, length, sealed)).isEqualTo(length + Seal.BYTES);
    return Arrays.copyOf(sealed, length + Seal.BYTES);
  }

  private PacketOpener opener(byte[] sealed) {
    return new PacketOpener(key, sealed, Norm.findSeal(sealed, 0, sealed.length), 128);
  }

  private boolean open(PacketOpener opener, byte[] sealed) {
    return opener.open(sealed, 0, sealed.length, out);
  }

  private static byte[] read(SharedKey key, String path, byte[] sealed) throws IOException {
    return SealedBody.open(key, path, new ByteArrayInputStream(sealed)).readAllBytes();
  }
}
