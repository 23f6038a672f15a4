package org.evencast.server.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.evencast.server.core.Rig.MS;

import java.util.List;
import java.util.Random;
import org.evencast.server.core.Rig.Channel;
import org.evencast.server.core.Rig.Sent;
import org.evencast.wire.Packet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransmitterTest {
  private static final long MBPS = 1_000_000;
  private static final long ENDLESS = 700_000_000;

  /** The bucket that a limiter of this rate needs in order to drop nothing. */
  private static double bucketNeeded(List<Sent> sent, double bitsPerSecond) {
    double level = 0;
    double most = 0;
    long lastNs = 0;
    for (Sent packet : sent) {
      level = Math.max(0, level - (packet.atNs() - lastNs) * bitsPerSecond / 8e9) + packet.bytes();
      lastNs = packet.atNs();
      most = Math.max(most, level);
    }
    return most;
  }

  private static long mostInASecond(List<Sent> sent) {
    long bytes = 0;
    long most = 0;
    int first = 0;
    for (Sent packet : sent) {
      bytes += packet.bytes();
      while (sent.get(first).atNs() <= packet.atNs() - 1000 * MS) {
        bytes -= sent.get(first++).bytes();
      }
      most = Math.max(most, bytes);
    }
    return most;
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 8, 120, 300})
  void fillsTheRateEvenlyDespiteStalls(long megabits) {
    Rig rig = new Rig(megabits * MBPS);
    Random random = new Random(1);
    rig.lateness = () -> random.nextInt(2000) == 0 ? 8 * MS : random.nextInt(150_000);
    Channel channel = rig.channel().offer(ENDLESS);
    rig.run(3000);

    assertThat(channel.megabits() / 3).isBetween(0.97 * megabits, 1.0 * megabits);
    assertThat(mostInASecond(rig.sent)).isLessThanOrEqualTo(megabits * MBPS / 8);
    assertThat(bucketNeeded(rig.sent, 1.1 * megabits * MBPS)).isLessThan(20_000);
  }

  @Test
  void theReportedProgressOfAPassLagsByAboutASecond() {
    Rig rig = new Rig(20 * MBPS);
    Channel channel = rig.channel().offer(ENDLESS);
    int packetsInASecond = (int) (20 * MBPS / 8 / 1280);
    for (int step = 0; step < 50; step++) {
      rig.run(100);
      long unreported =
          channel.counters.get(ServerCounter.SOURCE_PACKETS) - 128L * channel.reportedBlocks;
      assertThat(unreported).isBetween(0L, packetsInASecond + 128L);
    }
  }

  @Test
  void sendsFewLargeBatchesWhileItsTimerIsPunctual() {
    Rig rig = new Rig(300 * MBPS);
    rig.lateness = () -> 50_000;
    Channel channel = rig.channel().offer(ENDLESS);
    rig.run(2000);

    assertThat(rig.sent.stream().mapToLong(Sent::atNs).distinct().count() / 2).isLessThan(2500);
    assertThat(channel.megabits() / 2).isGreaterThan(0.98 * 300);
  }

  @Test
  void makesNoOpeningBurstAfterAnIdleMinute() {
    Rig rig = new Rig(300 * MBPS);
    Channel channel = rig.channel();
    rig.run(60_000);
    channel.offer(ENDLESS);
    rig.run(500);

    assertThat(bucketNeeded(rig.sent, 300 * MBPS)).isLessThan(20_000);
  }

  @Test
  void servesPriorityFirstButKeepsAGuarantee() {
    Rig rig = new Rig(100 * MBPS);
    Channel urgent = rig.channel(5, 0, Long.MAX_VALUE).offer(ENDLESS);
    Channel guaranteed = rig.channel(0, 20 * MBPS, Long.MAX_VALUE).offer(ENDLESS);
    Channel starved = rig.channel().offer(ENDLESS);
    rig.run(2000);

    assertThat(guaranteed.megabits() / 2).isBetween(20.0, 21.0);
    assertThat(urgent.megabits() / 2).isCloseTo(79, withinPercentage(2));
    assertThat(starved.counters.get(ServerCounter.SOURCE_PACKETS)).isZero();
    assertThat(starved.counters.get(ServerCounter.CONTROL_PACKETS)).isPositive();
  }

  @Test
  void sharesWhatACappedChannelLeavesEvenly() {
    Rig rig = new Rig(100 * MBPS);
    Channel capped = rig.channel(5, 0, 10 * MBPS).offer(ENDLESS);
    Channel one = rig.channel().offer(ENDLESS);
    Channel other = rig.channel().offer(ENDLESS);
    rig.run(2000);

    assertThat(capped.megabits() / 2).isCloseTo(10, withinPercentage(1));
    assertThat(one.megabits() / 2).isCloseTo(44.5, withinPercentage(2));
    assertThat(other.megabits() / 2).isCloseTo(44.5, withinPercentage(2));
  }

  @ParameterizedTest
  @ValueSource(longs = {3_000, 46_000})
  void aThinChannelKeepsItsCapAndSpendsMostOfItOnFiles(long cap) {
    Rig rig = new Rig(10 * MBPS);
    Channel channel = rig.channel(0, 0, cap).offer(ENDLESS);
    rig.run(600_000);

    assertThat(channel.megabits() * 1e6 / 600).isLessThan(1.03 * cap);
    assertThat(channel.counters.get(ServerCounter.SOURCE_PACKETS) * 1280 * 8 / 600.0)
        .isGreaterThan(0.7 * cap);
  }

  @Test
  void aChannelThatWasIdleClaimsNoArrears() {
    Rig rig = new Rig(100 * MBPS);
    rig.channel().offer(ENDLESS);
    Channel late = rig.channel();
    rig.run(2000);
    late.offer(ENDLESS);
    rig.run(1000);

    assertThat(late.megabits()).isCloseTo(49.5, withinPercentage(2));
  }

  @Test
  void aBulletinOvertakesALargeFileOnItsOwnChannel() {
    Rig rig = new Rig(100 * MBPS);
    Channel channel = rig.channel().offer(ENDLESS);
    rig.run(500);
    channel.offer(1000);
    rig.run(20);

    assertThat(rig.sent).anyMatch(s -> s.kind() == Packet.Kind.DATA && s.object() == 1);
  }

  @Test
  void keepsItsQueueWhileTheLinkIsDown() {
    Rig rig = new Rig(100 * MBPS);
    Channel channel = rig.channel().offer(100_000);
    channel.writable = false;
    rig.run(30_000);
    assertThat(rig.sent).isEmpty();
    channel.writable = true;
    rig.run(100);

    assertThat(channel.passes).containsExactly(true);
  }

  @Test
  void anUnreadableObjectDoesNotStopTheNext() {
    Rig rig = new Rig(100 * MBPS);
    Channel channel = rig.channel();
    channel.readable = false;
    channel.offer(10_000_000);
    rig.run(100);
    channel.readable = true;
    channel.offer(10_000_000);
    rig.run(1000);

    assertThat(channel.passes).containsExactly(false, true);
  }
}
