package org.evencast.reception.amt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.evencast.common.net.Addresses;
import org.evencast.common.net.GroupAddress;
import org.evencast.wire.Norm;
import org.evencast.wire.WireException;
import org.junit.jupiter.api.Test;

class AmtMessageTest {
  private static final InetAddress GROUP = Addresses.parseHost("232.1.1.1");
  private static final InetSocketAddress HOST = Addresses.parseUnicast("198.51.100.10:4000");
  private static final InetSocketAddress HOST6 = Addresses.parseUnicast("[::1]:4000");
  private static final long MAC = 0xfedc_ba98_7654L;
  private static final List<AmtMessage> SAMPLES =
      List.of(
          new AmtMessage.Discovery(-1),
          new AmtMessage.Advertisement(2, HOST.getAddress()),
          new AmtMessage.Advertisement(2, HOST6.getAddress()),
          new AmtMessage.Request(3, true, false),
          new AmtMessage.Request(3, false, true),
          new AmtMessage.Query(MAC, 4, true, new GeneralQuery(false, 25, List.of(-5L, 6L)), HOST),
          new AmtMessage.Query(MAC, 4, false, new GeneralQuery(true, 127, List.of()), null),
          update(false, new GroupRecord(GroupRecord.Type.ALLOW, GROUP, List.of(HOST.getAddress()))),
          update(
              true,
              new GroupRecord(
                  GroupRecord.Type.TO_EXCLUDE, Addresses.parseHost("ff15::1"), List.of())),
          new AmtMessage.Teardown(MAC, 7, HOST6));

  @Test
  void readsWhatItWrites() throws WireException {
    for (AmtMessage message : SAMPLES) {
      assertThat(decode(message.encode())).isEqualTo(message);
    }
  }

  @Test
  void readsAnOlderReportAndIgnoresWhatFollowsIt() throws WireException {
    String igmpV2 = "46c00020000040000102000000000000e8010101" + "94040000" + "160000fde8010101";
    byte[] message = HexFormat.of().parseHex("0500fedcba987654" + "00000005" + igmpV2 + "ffff");
    Norm.put(message, 22, 2, 0);
    Norm.put(message, 22, 2, Ip.checksum(Ip.sum(0, message, 12, 24)));
    assertThat(decode(message))
        .isEqualTo(update(false, new GroupRecord(GroupRecord.Type.IS_EXCLUDE, GROUP, List.of())));
  }

  @Test
  void findsTheGatewaysAddressAfterPadding() throws WireException {
    AmtMessage query =
        new AmtMessage.Query(MAC, 4, false, new GeneralQuery(false, 25, List.of()), HOST);
    byte[] plain = query.encode();
    int address = plain.length - 18;
    byte[] padded =
        ByteBuffer.allocate(plain.length + 6)
            .put(plain, 0, address)
            .put(new byte[6])
            .put(plain, address, 18)
            .array();
    assertThat(decode(padded)).isEqualTo(query);
  }

  @Test
  void keepsTheSourceOfADatagramAndNoticesDamage() throws WireException {
    InetSocketAddress group = GroupAddress.parse("[ff15::1]:4701").group();
    byte[] message = MulticastData.encode(HOST6, group, 9, new byte[] {0, 1, 2, 3}, 1, 3);
    MulticastData data = new MulticastData();
    data.parse(message, 0, message.length);
    assertThat(List.<Object>of(data.source(), data.group(), data.ttl(), data.payloadLength()))
        .containsExactly(HOST6, group, 9, 3);
    assertThat(message[data.payloadOffset()]++).isEqualTo((byte) 1);
    assertThatThrownBy(() -> data.parse(message, 0, message.length))
        .hasMessageContaining("checksum");
  }

  @Test
  void refusesDamagedMessagesInNoOtherWayThanAsMalformed() {
    Random random = new Random(7450);
    List<byte[]> seeds = new ArrayList<>(SAMPLES.stream().map(AmtMessage::encode).toList());
    seeds.add(MulticastData.encode(HOST, new InetSocketAddress(GROUP, 1), 9, new byte[9], 0, 9));
    int refused = 0;
    for (int i = 0; i < 50_000; i++) {
      byte[] bytes = seeds.get(i % seeds.size()).clone();
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
      bytes = random.nextBoolean() ? bytes : Arrays.copyOf(bytes, random.nextInt(bytes.length));
      try {
        if (MulticastData.isOne(bytes, 0, bytes.length)) {
          new MulticastData().parse(bytes, 0, bytes.length);
        } else {
          decode(bytes);
        }
      } catch (WireException e) {
        refused++;
      }
    }
    assertThat(refused).isGreaterThan(25_000);
  }

  private static AmtMessage update(boolean ipv6, GroupRecord entry) {
    return new AmtMessage.Update(MAC, 5, new MembershipReport(ipv6, List.of(entry)));
  }

  private static AmtMessage decode(byte[] bytes) throws WireException {
    return AmtMessage.decode(bytes, 0, bytes.length);
  }
}
