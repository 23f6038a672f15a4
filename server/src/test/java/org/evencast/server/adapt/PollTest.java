package org.evencast.server.adapt;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.evencast.wire.PathReading;
import org.junit.jupiter.api.Test;

class PollTest {
  private static final long NOW_US = 1_100_000;
  private static final double FAST = 2e6;
  private static final double SLOW = 1e4;

  @Test
  void aServiceLeavesTheSlowestTenthBehindAndNoMore() {
    assertThat(poll(Audience.SERVICE, 45, 5, true).rate()).hasValue(2 * FAST);
    assertThat(poll(Audience.SERVICE, 44, 6, true).rate()).hasValue(2 * SLOW);
  }

  @Test
  void aOneOffSenderLeavesNobodyBehind() {
    assertThat(poll(Audience.EVERYONE, 49, 1, true).rate()).hasValue(2 * SLOW);
  }

  @Test
  void oneHostThatPosesAsAThousandStationsCountsOnce() {
    assertThat(poll(Audience.SERVICE, 49, 1000, false).rate()).hasValue(2 * FAST);
  }

  @Test
  void aStationThatHasFallenSilentHasNoSay() {
    Poll later = new Poll(Audience.EVERYONE, NOW_US + 2_000_000);
    later.add(1, host(1), searchingAt(SLOW));

    assertThat(later.rate()).isEmpty();
  }

  private static Poll poll(Audience audience, int fast, int slow, boolean slowOnOwnHosts) {
    Poll poll = new Poll(audience, NOW_US);
    for (int id = 0; id < fast + slow; id++) {
      poll.add(
          id, host(slowOnOwnHosts ? id : Math.min(id, fast)), searchingAt(id < fast ? FAST : SLOW));
    }
    return poll;
  }

  private static InetAddress host(int number) {
    return new InetSocketAddress("198.51.100." + number, 1).getAddress();
  }

  /** A station that has had all of this rate, and so allows twice as much. */
  private static StationRate searchingAt(double rate) {
    StationRate station = new StationRate();
    Loop loop = new Loop(0.02, 0.05, rate, 1e9);
    station.hear(
        new Beat(500_000, 0, 0, true), new PathReading(500_000, 0, 0, 0, 100), loop, 520_000);
    station.hear(
        new Beat(1_000_000, 50, (long) (rate / 2), true),
        new PathReading(1_000_000, 50, 0, 0, 100),
        loop,
        NOW_US);
    return station;
  }
}
