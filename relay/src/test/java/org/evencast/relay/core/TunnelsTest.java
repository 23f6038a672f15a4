package org.evencast.relay.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.evencast.common.net.Addresses;
import org.evencast.reception.amt.Gateway;
import org.evencast.relay.core.Rig.Site;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class TunnelsTest {
  private static final String A = "198.51.100.1:1000";
  private static final String B = "198.51.100.2:1000";
  private static final String GROUP = "239.1.1.1";
  private static final String ROUTE = "239.1.1.1:4700";

  @Test
  void joinsUpstreamJustWhatIsWantedAndAllowed() {
    Rig rig = new Rig();
    Site a = rig.site(A, GROUP, "239.9.9.9", "232.1.1.1");
    Site b = rig.site(B, GROUP, "203.0.113.1@232.1.1.1", "203.0.113.2@232.1.1.1");
    assertThat(rig.joined)
        .containsOnlyKeys(ROUTE, "203.0.113.1@232.1.1.1:4701", "203.0.113.1@232.1.1.1:4702");
    b.want("239.1.1.2");
    assertThat(rig.joined).containsOnlyKeys(ROUTE, "239.1.1.2:4700");
    a.want("203.0.113.1@" + GROUP);
    b.gateway.close();
    rig.sites.remove(b);
    rig.run(100);
    assertThat(rig.joined).containsOnlyKeys("203.0.113.1@" + ROUTE);
    assertThat(rig.tunnels.count()).isOne();
  }

  @Test
  void ignoresAnAddressThatIsNotAllowed() {
    Rig rig = new Rig();
    Site stranger = rig.site("198.51.101.1:1000", GROUP);
    rig.run(20_000);
    assertThat(stranger.gateway.state()).isEqualTo(Gateway.State.UNANSWERED);
    assertThat(rig.joined).isEmpty();
  }

  @Test
  void keepsNoStateForAnUpdateFromAnotherAddress() {
    Rig rig = new Rig();
    List<byte[]> updates = new ArrayList<>();
    Site site = rig.new Site(A, 0);
    site.loses = message -> message[0] == 5 && updates.add(message);
    site.want(GROUP);
    byte[] update = updates.get(0);
    rig.tunnels.onDatagram(rig, update, 0, update.length, Addresses.parseUnicast(B), rig.nowNs);
    assertThat(rig.counters.get(RelayCounter.BAD_MESSAGES)).isOne();
    assertThat(rig.joined).isEmpty();

    site.loses = message -> false;
    rig.run(1500);
    assertThat(rig.joined).as("the lost update is repeated").containsOnlyKeys(ROUTE);
  }

  @Test
  void aTunnelOutlivesItsSecretsAndEndsWhenItsGatewayFallsSilent() {
    Rig rig = new Rig();
    Site site = rig.site(A, GROUP);
    rig.run((int) (2.1 * ResponseMacs.ROTATION_NS / Rig.MS));
    assertThat(rig.counters.get(RelayCounter.TUNNELS_OPENED)).isOne();
    site.loses = message -> true;
    rig.run(55_000);
    assertThat(rig.tunnels.count()).isOne();
    rig.run(6000);
    assertThat(rig.joined).isEmpty();
  }

  @Test
  void tearsTheOldTunnelDownWhenANatMovesTheGateway() {
    Rig rig = new Rig();
    rig.site(A, GROUP).address = Addresses.parseUnicast(B);
    rig.run(3000);
    assertThat(rig.counters.get(RelayCounter.TUNNELS_OPENED)).isEqualTo(2);
    assertThat(rig.tunnels.count()).isOne();
  }

  @Test
  void followsAGatewayToAnotherAddressOfTheRelay() {
    Rig rig = new Rig();
    Site site = rig.site(A, GROUP);
    List<byte[]> updates = new ArrayList<>();
    site.loses = message -> message[0] == 5 && updates.add(message);
    rig.run(3000);
    Rig otherDoor = new Rig();
    Site moved = otherDoor.new Site(A, 0);

    byte[] update = updates.get(0);
    rig.tunnels.onDatagram(otherDoor, update, 0, update.length, site.address, rig.nowNs);
    rig.step(ROUTE, 1);

    assertThat(moved.sentNs).hasSize(1);
    assertThat(site.sentNs).isEmpty();
    assertThat(rig.tunnels.count()).isOne();
  }

  @Test
  @Tag("lab")
  void aGatewayThatNeverSettlesRepeatsOnlyItsLatestLeaves() {
    Rig rig = new Rig();
    Site site = rig.site(A, GROUP);
    List<byte[]> sent = new ArrayList<>();
    site.loses = message -> !sent.add(message);
    for (int i = 0; i < 1200; i++) {
      sent.clear();
      site.want("10.0." + i / 256 + "." + i % 256 + "@" + GROUP);
    }
    assertThat(sent).hasSizeLessThan(40);
    assertThat(rig.joined).containsOnlyKeys("10.0.4.175@" + ROUTE);
  }

  @Test
  void capsTunnelsInAllAndForEachAddress() {
    Rig rig = new Rig("max-tunnels = 2", "tunnels-per-address = 1");
    Stream.of(A, "198.51.100.1:1001", B, "198.51.100.3:1000").forEach(at -> rig.site(at, GROUP));
    assertThat(rig.sites)
        .extracting(site -> site.gateway.state().name())
        .containsExactly("CONNECTED", "FULL", "CONNECTED", "FULL");
    assertThat(rig.tunnels.count()).isEqualTo(2);
  }

  @Test
  void aGatewayLooksForAnotherRelayWhileThisOneIsFull() {
    Rig rig = new Rig("max-tunnels = 1");
    Site first = rig.site(A, GROUP);
    Site second = rig.site(B, GROUP);
    rig.run(10_000);
    assertThat(first.discoveries).isOne();
    assertThat(second.discoveries).isBetween(3, 6);
    assertThat(second.gateway.state()).isEqualTo(Gateway.State.FULL);

    first.gateway.close();
    rig.sites.remove(first);
    rig.run(5000);
    assertThat(second.gateway.state()).isEqualTo(Gateway.State.CONNECTED);
  }

  @Test
  void aTunnelSurvivesStrayIcmpErrorsAndEndsAfterThreeInARow() {
    Rig rig = new Rig();
    Site site = rig.site(A, GROUP);
    for (int stray = 0; stray < 5; stray++) {
      site.refusals++;
      rig.run(3000);
    }
    assertThat(rig.counters.get(RelayCounter.TUNNELS_EXPIRED)).isZero();

    site.loses = message -> true;
    site.refusals += 3;
    rig.run(100);
    assertThat(rig.tunnels.count()).isZero();
  }

  @Test
  void givesVlcAQueryOfFortyEightBytes() {
    Rig rig = new Rig();
    Site vlc = rig.new Site(A, 0);
    byte[] request = HexFormat.of().parseHex("030000001234567800");
    rig.tunnels.onDatagram(rig, request, 0, request.length, vlc.address, rig.nowNs);
    assertThat(rig.replies)
        .singleElement()
        .satisfies(query -> assertThat(query).hasSize(48).startsWith(4, 0));
  }

  @Test
  void carriesBothFamiliesInOneTunnel() {
    Rig rig = new Rig("groups = ['239.1.1.1:4700', '[ff15::1]:4700']");
    Site site = rig.site(A, GROUP, "[ff15::1]");
    assertThat(rig.joined).containsOnlyKeys(ROUTE, "[ff15::1]:4700");
    assertThat(rig.tunnels.count()).isOne();
    site.want("[ff15::1]");
    assertThat(rig.joined).containsOnlyKeys("[ff15::1]:4700");
  }

  @Test
  void aNewPolicyEndsWhatItForbidsAndDisturbsNothingElse() {
    Rig rig = new Rig();
    Site kept = rig.site(A, GROUP, "239.1.1.2", "239.2.2.2");
    rig.site(B, GROUP);
    ForwardedGroup route = rig.joined.get(ROUTE);

    rig.tunnels.follow(
        Rig.policy(
            "gateways = '198.51.100.1'",
            "groups = ['239.1.1.1:4700-4701', '239.2.2.2:4700']",
            "tunnel-rate = '30 Mb/s'"),
        rig.nowNs);
    assertThat(rig.tunnels.count()).isOne();
    assertThat(rig.joined).containsOnlyKeys(ROUTE, "239.1.1.1:4701").containsEntry(ROUTE, route);
    IntStream.range(0, 10_000).forEach(i -> rig.step(ROUTE, 1));
    assertThat(kept.sentNs.size()).isBetween(2950, 3010);

    rig.run(3000);
    assertThat(rig.joined).as("at the gateway's next update").containsKey("239.2.2.2:4700");
    assertThat(rig.counters.get(RelayCounter.TUNNELS_OPENED)).isEqualTo(2);
  }

  @Test
  void aRelayDoesNotJoinOneThatItFeeds() {
    Rig rig = new Rig();
    Site upstream = rig.new Site(A, rig.path().get(0));
    upstream.want(GROUP);
    assertThat(upstream.gateway.state()).isEqualTo(Gateway.State.LOOP);
    assertThat(rig.joined).isEmpty();
  }

  @Test
  void holdsATunnelToItsRate() {
    Rig rig = new Rig("tunnel-rate = '30 Mb/s'");
    Site site = rig.site(A, GROUP);
    IntStream.range(0, 10_000).forEach(i -> rig.step(ROUTE, 1));
    assertThat(site.sentNs.size()).isBetween(2950, 3010);
    assertThat(rig.counters.get(RelayCounter.PACKETS_DROPPED)).isPositive();
  }

  @Test
  void sharesTheTotalRateEvenly() {
    Rig rig = new Rig("rate = '30 Mb/s'");
    Stream.of(A, B, "198.51.100.3:1000").forEach(at -> rig.site(at, GROUP));
    IntStream.range(0, 10_000).forEach(i -> rig.step(ROUTE, 1));
    assertThat(rig.sites).allSatisfy(site -> assertThat(site.sentNs.size()).isBetween(990, 1010));
  }

  @Test
  void delaysNoEvenFlowAndTurnsNoStallIntoABurst() {
    Rig rig = new Rig();
    Site site = rig.site(A, GROUP);
    IntStream.range(0, 5000).forEach(i -> rig.step(ROUTE, 1));
    assertThat(site.sentNs).hasSize(5000);

    rig.nowNs += 20 * Rig.MS;
    rig.step(ROUTE, 201);
    IntStream.range(0, 3000).forEach(i -> rig.step(ROUTE, 1));
    assertThat(site.sentNs).hasSize(8201);
    Map<Long, Long> perMs =
        site.sentNs.stream()
            .collect(Collectors.groupingBy(at -> at / Rig.MS, Collectors.counting()));
    assertThat(Collections.max(perMs.values())).as("ten arrive in each").isLessThan(23);
    assertThat(perMs.values()).filteredOn(count -> count > 12).hasSizeLessThan(2);
  }

  @Test
  void followsAFlowThatDoublesWithoutLoss() {
    Rig rig = new Rig();
    Site site = rig.site(A, GROUP);
    IntStream.range(0, 5000).forEach(i -> rig.step(ROUTE, 1));
    IntStream.range(0, 15_000).forEach(i -> rig.step(ROUTE, 2));
    assertThat(site.sentNs).hasSize(35_000);
  }
}
