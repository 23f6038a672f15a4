package org.evencast.probe.live;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.evencast.common.net.Link;
import org.evencast.common.units.Rate;
import org.evencast.probe.flow.ArrivalTiming;
import org.evencast.probe.report.ProbeReport;

/**
 * Sends a numbered test flow. It shares neither pacer nor socket code with the server, so that it
 * can serve as a control.
 */
public final class FlowSender {
  /**
   * The shape of a flow.
   *
   * @param rate of whole Ethernet frames, in all groups together
   * @param size of the UDP payload
   * @param burst the time from one burst to the next; zero for an even flow
   * @param count the most packets to send, if the time does not run out first
   */
  public record Plan(
      Rate rate, long size, Duration burst, Duration time, long count, int ttl, int dscp) {
    public Plan {
      require(rate.bitsPerSecond() >= 1_000, "--rate must be at least 1 kb/s");
      require(
          size >= TestPacket.BYTES && size <= MAX_SIZE,
          "--size runs from " + TestPacket.BYTES + " to " + MAX_SIZE + " bytes");
      require(burst.compareTo(Duration.ofSeconds(1)) <= 0, "--burst is at most 1 s");
      require(
          !time.isZero() && time.toDays() < 366, "--time must be above zero and at most a year");
      require(count > 0, "--count must be above zero");
      require(ttl >= 0 && ttl <= 255, "--ttl runs from 0 to 255");
      require(dscp >= 0 && dscp <= 63, "--dscp runs from 0 to 63");
    }

    private static void require(boolean condition, String rule) {
      if (!condition) {
        throw new IllegalArgumentException(rule);
      }
    }
  }

  private static final int MAX_SIZE = 65_507;

  /** What is lost to a longer stall is not made up, for that would be a burst. */
  private static final long CATCH_UP_NS = 500_000;

  /** The end is told often and slowly enough to outlast the loss that is being measured. */
  private static final int END_COPIES = 10;

  private static final long END_GAP_NS = 30_000_000;
  private static final long LONGEST_NAP_NS = 100_000_000;

  private final List<FlowEndpoint> groups;
  private final FlowEndpoint first;
  private final Plan plan;
  private final long run = ThreadLocalRandom.current().nextLong();
  private final ByteBuffer buffer;
  private final ArrivalTiming timing = new ArrivalTiming();

  /** The groups take turns. */
  public FlowSender(List<FlowEndpoint> groups, Plan plan) {
    this.groups = groups;
    this.first = groups.get(0);
    this.plan = plan;
    buffer = ByteBuffer.allocateDirect((int) plan.size());
  }

  /** Sends until the plan is done or it is told to stop. */
  public ProbeReport run(Runnable started, BooleanSupplier stop) throws IOException {
    Optional<Link> link = first.link();
    try (DatagramChannel channel =
        DatagramChannel.open(
            first.isIpv6() ? StandardProtocolFamily.INET6 : StandardProtocolFamily.INET)) {
      channel.setOption(StandardSocketOptions.IP_TOS, plan.dscp() << 2);
      channel.setOption(StandardSocketOptions.IP_MULTICAST_TTL, plan.ttl());
      if (link.isPresent()) {
        channel.setOption(StandardSocketOptions.IP_MULTICAST_IF, link.get().device());
        channel.bind(new InetSocketAddress(link.get().address(first.isIpv6()).orElseThrow(), 0));
      }
      started.run();
      sendFlow(channel, stop);
      sendEnd(channel);
    } catch (IOException e) {
      throw new IOException("cannot send to " + first + ": " + e.getMessage(), e);
    }
    ProbeReport report =
        new ProbeReport(
            "Sent to "
                + first
                + (groups.size() > 1 ? " and the next " + (groups.size() - 1) + " groups" : ""));
    report.rate("asked", "Rate asked for", plan.rate());
    if (timing.packets() > 0) {
      timing.reportVolume(report);
      timing.reportEvenness(report, null);
    }
    report.add(
        "timestamps", "program", "Timestamps", "taken before each write; the wire may differ");
    return report;
  }

  private void sendFlow(DatagramChannel channel, BooleanSupplier stop) throws IOException {
    int frameBytes = first.frameBytes(buffer.capacity());
    double gapNs = frameBytes * 1e9 / plan.rate().bytesPerSecond();
    long burstNs = plan.burst().toNanos();
    long startNs = System.nanoTime();
    long endNs = startNs + plan.time().toNanos();
    long slipNs = 0;
    for (long sent = 0; sent < plan.count(); sent++) {
      long offsetNs = (long) (sent * gapNs);
      long dueNs = startNs + slipNs + (burstNs == 0 ? offsetNs : offsetNs / burstNs * burstNs);
      long nowNs = waitUntil(Math.min(dueNs, endNs), stop);
      if (nowNs >= endNs || stop.getAsBoolean()) {
        return;
      }
      long lateNs = nowNs - dueNs;
      // Bursts slip by whole periods, and so keep their beat.
      slipNs += burstNs == 0 ? Math.max(0, lateNs - CATCH_UP_NS) : lateNs / burstNs * burstNs;
      send(channel, (int) (sent % groups.size()), false, sent / groups.size(), nowNs - startNs);
      timing.add(nowNs, frameBytes);
    }
  }

  /** A survey of many groups ends by its own clock, and needs no end. */
  private void sendEnd(DatagramChannel channel) throws IOException {
    for (int copy = 0; groups.size() == 1 && copy < END_COPIES; copy++) {
      waitUntil(System.nanoTime() + END_GAP_NS, () -> false);
      send(channel, 0, true, timing.packets(), 0);
    }
  }

  private void send(DatagramChannel channel, int group, boolean end, long number, long ageNs)
      throws IOException {
    TestPacket packet =
        new TestPacket(end, run, TestPacket.THIS_CLOCK, number, TestPacket.wallClockNs(), ageNs);
    channel.send(
        packet.write(buffer, end ? TestPacket.BYTES : buffer.capacity()),
        groups.get(group).address());
  }

  private static long waitUntil(long dueNs, BooleanSupplier stop) {
    long nowNs = System.nanoTime();
    while (nowNs < dueNs && !stop.getAsBoolean()) {
      LockSupport.parkNanos(Math.min(dueNs - nowNs, LONGEST_NAP_NS));
      nowNs = System.nanoTime();
    }
    return nowNs;
  }
}
