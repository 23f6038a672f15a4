package org.evencast.reception.via;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.evencast.common.net.Addresses;
import org.evencast.common.util.DuplicateDetector;
import org.junit.jupiter.api.Test;

class ViaTest {
  private static final long STEP_NS = 100_000_000;

  private final Failover failover = new Failover(3, 0);
  private long nowNs;

  @Test
  void opensTheNextWayAfterSilenceAndClosesItOnlyOnceABetterOneIsSteady() {
    assertThat(run(60, 0)).isEqualTo(1);
    assertThat(run(2, -1)).isEqualTo(1);
    assertThat(run(1, -1)).isEqualTo(2);
    assertThat(run(60, 1)).isEqualTo(2);
    assertThat(run(60, 2)).isEqualTo(3);
    assertThat(run(2, 0)).isEqualTo(3);
    assertThat(run(60, 2)).isEqualTo(3);
    assertThat(run(4, 0)).isEqualTo(1);
  }

  @Test
  void readsWaysAsPeopleWriteThem() {
    assertThat(Via.parse(" Multicast ")).isEqualTo(new Via.Multicast());
    assertThat(Via.parse("AMT://Relay.Example.org/"))
        .isEqualTo(new Via.Amt("relay.example.org", 2268));
    assertThat(Via.parse("amt://[2001:db8:0::1]:99")).hasToString("amt://[2001:db8::1]:99");
    for (String bad : List.of("relay", "amt://", "amt://239.1.1.1", "amt://a:0", "amt://1.2.3")) {
      assertThatThrownBy(() -> Via.parse(bad)).isInstanceOf(IllegalArgumentException.class);
    }
  }

  @Test
  void triesEachAddressOfANameAndKeepsThemWhenTheResolverFails() {
    InetAddress[] both = {Addresses.parseHost("192.0.2.1"), Addresses.parseHost("2001:db8::1")};
    Deque<InetAddress[]> answers = new ArrayDeque<>();
    answers.add(both);
    RelayLocator locator =
        new RelayLocator(
            new Via.Amt("relay.example.org", 2268),
            host -> Optional.ofNullable(answers.poll()).orElseThrow(UnknownHostException::new));
    await().until(() -> locator.next() != null && locator.problem().isPresent());
    assertThat(Arrays.asList(locator.next(), locator.next()))
        .containsExactlyInAnyOrder(
            new InetSocketAddress(both[0], 2268), new InetSocketAddress(both[1], 2268));
  }

  @Test
  void aTwinIsTheSameDatagramOfTheSameGroupSoonAfterByAnotherRoute() {
    DuplicateDetector twins = new DuplicateDetector();
    byte[] packet = {1, 2, 3};
    assertThat(twins.firstRoute(packet, 0, 3, 1, 7, 0)).isEqualTo(7);
    assertThat(twins.firstRoute(packet, 0, 3, 1, 8, STEP_NS)).isEqualTo(7);
    assertThat(twins.firstRoute(packet, 0, 3, 2, 8, STEP_NS)).isEqualTo(8);
    assertThat(twins.firstRoute(packet, 0, 2, 1, 8, STEP_NS)).isEqualTo(8);
    assertThat(twins.firstRoute(packet, 0, 3, 1, 8, 30 * STEP_NS)).isEqualTo(8);
  }

  /** Lets time pass while one way, or none, works. Returns how many are then open. */
  private int run(int seconds, int working) {
    int open = failover.review(nowNs);
    for (int i = 0; i < 10 * seconds; i++) {
      nowNs += STEP_NS;
      if (working >= 0 && working < open) {
        failover.heard(working, nowNs);
      }
      open = failover.review(nowNs);
    }
    return open;
  }
}
