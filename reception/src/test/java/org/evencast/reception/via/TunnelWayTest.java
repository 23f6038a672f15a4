package org.evencast.reception.via;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.SocketAddress;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.evencast.common.net.Addresses;
import org.evencast.common.net.DatagramHandler;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.net.NettyPacketLoop;
import org.evencast.reception.amt.AmtMessage;
import org.evencast.reception.amt.GeneralQuery;
import org.evencast.reception.amt.GroupRecord;
import org.evencast.wire.WireException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A gateway on {@code lo}, before a relay that has the habits of Linux's. */
class TunnelWayTest {
  private static final int PATIENCE_MS = 30_000;
  private static final DatagramHandler IGNORE = (data, offset, length, from, nowNs) -> {};

  private final NettyPacketLoop loop = new NettyPacketLoop("test");
  private final long startNs = System.nanoTime();
  private DatagramSocket relay;

  @BeforeEach
  void openRelay() throws IOException {
    relay = new DatagramSocket(0, InetAddress.getLoopbackAddress());
    relay.setSoTimeout(PATIENCE_MS);
  }

  @AfterEach
  void close() {
    loop.close();
    relay.close();
  }

  @Test
  void comesFromTheSamePortAtEveryStartAndForBothFamilies() throws Exception {
    Set<SocketAddress> origins = new HashSet<>();
    for (int start = 0; start < 2; start++) {
      Reception reception = join(List.of("239.1.1.1:4700", "[ff15::1]:4700"));
      origins.addAll(serveUntilJoined(2).values());
      loop.run(reception::close);
    }
    assertThat(origins).hasSize(1);
  }

  @Test
  void takesAnotherPortBesideASecondStation() throws Exception {
    join(List.of("239.1.1.1:4700"));
    join(List.of("239.1.1.2:4700"));
    assertThat(serveUntilJoined(2).values()).doesNotHaveDuplicates();
  }

  @Test
  @Tag("lab")
  void asksForTheAnnouncementsFirstAndExplainsGroupsThatStaySilent() throws Exception {
    Reception reception =
        join(IntStream.rangeClosed(1, 39).mapToObj(n -> "239.1.1." + n + ":4701").toList());
    loop.run(() -> reception.join(GroupAddress.parse("239.9.9.9:4700"), true, IGNORE));
    serveUntilJoined(40);

    assertThat(serveUntilJoined(40).keySet()).first().isEqualTo("239.9.9.9");
    while (loop.call(reception::problems).isEmpty()) {
      serveUntilJoined(40);
      assertThat(System.nanoTime() - startNs).isLessThan(PATIENCE_MS * 1_000_000L);
    }
    assertThat(loop.call(reception::problems))
        .singleElement()
        .asString()
        .contains("40 groups", "only 32");
  }

  private Reception join(List<String> groups) {
    Via via = new Via.Amt("127.0.0.1", relay.getLocalPort());
    return loop.call(
        () -> {
          Reception reception = new Reception(loop, List.of(via), List.of(), 0);
          groups.forEach(group -> reception.join(GroupAddress.parse(group), false, IGNORE));
          return reception;
        });
  }

  /** Answers until so many groups have been reported. Returns who reported each, in order. */
  private Map<String, SocketAddress> serveUntilJoined(int count) throws IOException, WireException {
    Map<String, SocketAddress> joined = new LinkedHashMap<>();
    while (joined.size() < count) {
      DatagramPacket packet = new DatagramPacket(new byte[2048], 2048);
      relay.receive(packet);
      AmtMessage message = AmtMessage.decode(packet.getData(), 0, packet.getLength());
      if (message instanceof AmtMessage.Discovery discovery) {
        reply(packet, new AmtMessage.Advertisement(discovery.nonce(), relay.getLocalAddress()));
      } else if (message instanceof AmtMessage.Request request) {
        GeneralQuery query = new GeneralQuery(request.ipv6(), 125, List.of());
        reply(packet, new AmtMessage.Query(1, request.nonce(), false, query, null));
      } else if (message instanceof AmtMessage.Update update) {
        update.report().records().stream()
            .filter(entry -> entry.type() == GroupRecord.Type.IS_EXCLUDE)
            .forEach(
                entry -> joined.put(Addresses.format(entry.group()), packet.getSocketAddress()));
      }
    }
    return joined;
  }

  private void reply(DatagramPacket question, AmtMessage answer) throws IOException {
    question.setData(answer.encode());
    relay.send(question);
  }
}
