package org.evencast.server.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import org.evencast.wire.Packet;
import org.junit.jupiter.api.Test;

class KeyCarouselTest {
  /** As many as 4,000 stations take. */
  private static final List<byte[]> PAGES = Collections.nCopies(236, new byte[1000]);

  @Test
  void theKeysOfAllChannelsTakeTheirShareOfABusyLinkAndNoMore() {
    Rig rig = new Rig(50_000_000);
    List<Rig.Channel> channels =
        List.of(rig.channel().offer(1L << 30), rig.channel(5, 0, Long.MAX_VALUE).offer(1L << 30));
    channels.forEach(channel -> channel.sender.repeatKeys(PAGES, rig.nowNs));

    rig.run(10_000);

    long bytes =
        rig.sent.stream()
            .filter(sent -> sent.kind() == Packet.Kind.KEYS)
            .mapToLong(Rig.Sent::bytes)
            .sum();
    assertThat(8.0 * bytes / 500_000_000).isBetween(0.018, 0.0201);
    assertThat(channels).allMatch(channel -> channel.sender.keyRounds() == 2);
  }

  @Test
  void aHeldChannelSendsKeysAndNoFile() {
    Rig rig = new Rig(50_000_000);
    Rig.Channel channel = rig.channel();
    channel.sender.hold(true);
    channel.offer(10_000).sender.repeatKeys(PAGES.subList(0, 1), rig.nowNs);

    rig.run(900);
    assertThat(channel.sender.keyRounds()).isEqualTo(4);
    assertThat(rig.sent).noneMatch(sent -> sent.kind() == Packet.Kind.DATA);
    channel.sender.hold(false);
    rig.run(100);
    assertThat(channel.passes).containsExactly(true);
  }
}
