package org.evencast.server.core;

import java.util.ArrayList;
import java.util.List;
import org.evencast.common.metrics.Counters;
import org.evencast.common.util.Buffers;
import org.evencast.wire.Position;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/**
 * Shares one paced link among channels. Each batch goes, in this order, to control packets, to
 * channels below their guaranteed rate, to the highest priority, evenly among equals, and to the
 * repairs of limited stations.
 *
 * <p>The driver calls {@link #poll}, flushes its sockets, and sleeps until the time that {@link
 * #flushed} returns or until it is woken.
 */
public final class Transmitter {
  static final long NEVER = Long.MAX_VALUE;

  /**
   * The longest pause between polls. It bounds the delay if a socket becomes writable and no
   * wake-up comes.
   */
  private static final long MAX_SLEEP_NS = 500_000_000;

  /** A full packet at the usual MTU, which covers every control packet. */
  private static final int USUAL_PACKET_BYTES = 1400;

  /** One segmented write. After it another channel may have its turn. */
  private static final int TURN_BYTES = 60_000;

  /** Equals keep the link for up to this long, so that a block stays in the caches at both ends. */
  private static final double STINT_SECONDS = 0.004;

  private final List<ChannelSender> channels = new ArrayList<>();
  private final LinkBudget budget;
  private final Pacer pacer;
  private final RateFollower follower;
  private @Nullable Announcer announcer;
  private int packetBytes = USUAL_PACKET_BYTES;
  private int controlCursor;
  private int stintBits;
  private boolean backlogged;

  /** {@code wake} asks the driver to poll soon; it must not poll before it returns. */
  public Transmitter(LinkSettings link, Buffers buffers, Runnable wake, long nowNs) {
    budget = new LinkBudget(link, buffers, wake, nowNs);
    pacer = new Pacer(nowNs);
    follower = new RateFollower(budget, nowNs);
    configure(link, nowNs);
  }

  public void configure(LinkSettings link, long nowNs) {
    budget.link = link;
    setRate(follower.rate(channels, nowNs), nowNs);
    budget.wake.run();
  }

  /** Has objects admitted and read earlier, for a store that takes this much longer than a disk. */
  public void allowForStoreDelay(double seconds) {
    budget.storeDelaySeconds = seconds;
  }

  /** What the link may send now. */
  public long bitsPerSecond() {
    return Math.round(8 * budget.bytesPerSecond);
  }

  /** Tells the time of day, which heartbeats carry so that stations can judge their latency. */
  public void setWallClock(long epochMs, long nowNs) {
    budget.wallOffsetMs = epochMs - budget.clockUs(nowNs) / 1000;
  }

  /** Repeats these encoded announcements from now on. */
  public void announce(
      String server, List<byte[]> pages, PacketOutlet outlet, int overhead, long nowNs) {
    announcer = new Announcer(server, pages, outlet, overhead, budget, nowNs);
    budget.wake.run();
  }

  public void stopAnnouncing() {
    announcer = null;
  }

  /** Adds a channel whose next new object will be at {@code next}. */
  public ChannelSender add(
      StreamId id,
      ChannelSettings settings,
      Position next,
      ChannelPort port,
      Counters<ServerCounter> counters,
      long nowNs) {
    ChannelSender channel =
        new ChannelSender(id, settings, next, port, counters, budget, null, nowNs);
    channels.add(channel);
    budget.channels = channels.size();
    return channel;
  }

  /**
   * Adds an earlier stream of a channel, which ends at {@code end}. Its heartbeats go first, since
   * a trusting station of release 1 refuses a stream once it has met a later one.
   */
  public ChannelSender addEarlier(
      ChannelSender current,
      StreamId id,
      Position end,
      ChannelPort port,
      Counters<ServerCounter> counters,
      long nowNs) {
    ChannelSender earlier =
        new ChannelSender(id, current.settings, end, port, counters, budget, current, nowNs);
    channels.add(channels.indexOf(current), earlier);
    budget.channels = channels.size();
    return earlier;
  }

  public void remove(ChannelSender channel) {
    if (channels.remove(channel)) {
      channel.close();
      budget.channels = channels.size();
    }
  }

  /** Caps, on each channel, the repairs for a station's name or address; 0 refuses them. */
  public void capStation(String nameOrAddress, long bitsPerSecond) {
    budget.stationCaps.put(nameOrAddress, bitsPerSecond);
  }

  public void clearStationCaps() {
    budget.stationCaps.clear();
  }

  /** Sends one batch, if its time has come. */
  public void poll(long nowNs) {
    if (follower.isDue(nowNs)) {
      double rate = follower.rate(channels, nowNs);
      if (rate != budget.bytesPerSecond) {
        setRate(rate, nowNs);
      }
    }
    if (!backlogged) {
      pacer.resume(nowNs);
    }
    if (pacer.nextBatchAt(nowNs) > nowNs) {
      return;
    }
    sendControl(nowNs);
    while (hasAllowance(nowNs) && (sendTurn(false, nowNs) || sendTurn(true, nowNs))) {
      backlogged = true;
    }
  }

  /** The batch has been written. Returns when to poll next. */
  public long flushed(long nowNs) {
    pacer.flushed(nowNs);
    long dueNs = Math.min(nowNs + MAX_SLEEP_NS, announcementDueAt(nowNs));
    for (int i = 0; i < channels.size() && dueNs > nowNs; i++) {
      ChannelSender channel = channels.get(i);
      if (channel.port.isWritable()) {
        dueNs = Math.min(dueNs, Math.min(channel.dueAt(true, nowNs), channel.controlDueAt(nowNs)));
      }
    }
    backlogged = dueNs <= nowNs;
    return Math.max(dueNs, pacer.nextBatchAt(nowNs));
  }

  private void setRate(double bytesPerSecond, long nowNs) {
    budget.setRate(bytesPerSecond, nowNs);
    stintBits = stintBits(bytesPerSecond);
    pacer.configure(bytesPerSecond, budget.link.burstNs(), packetBytes, nowNs);
    channels.forEach(channel -> channel.followLink(nowNs));
  }

  private void spend(int bytes) {
    pacer.spend(bytes);
    budget.sentBytes += bytes;
  }

  private long announcementDueAt(long nowNs) {
    return announcer == null
        ? NEVER
        : Math.max(announcer.dueAt(), budget.control.readyAt(0, nowNs));
  }

  private void sendControl(long nowNs) {
    if (announcer != null && announcementDueAt(nowNs) <= nowNs) {
      int bytes = announcer.send(nowNs);
      budget.control.take(bytes);
      spend(bytes);
    }
    for (int left = channels.size(); left > 0 && hasAllowance(nowNs); left--) {
      int index = (controlCursor + channels.size() - left) % channels.size();
      ChannelSender channel = channels.get(index);
      if (channel.controlDueAt(nowNs) <= nowNs && channel.port.isWritable()) {
        spend(channel.sendControl(nowNs));
        if (budget.control.available(nowNs) < 0 || !hasAllowance(nowNs)) {
          controlCursor = index + 1;
          return;
        }
      }
    }
  }

  private boolean sendTurn(boolean spare, long nowNs) {
    ChannelSender channel = choose(spare, nowNs);
    if (channel == null) {
      return false;
    }
    if (channel.packetBytes > packetBytes) {
      packetBytes = channel.packetBytes;
      pacer.configure(budget.bytesPerSecond, budget.link.burstNs(), packetBytes, nowNs);
    }
    boolean guaranteed = channel.isBelowGuarantee(nowNs);
    int sent = 0;
    while (sent < TURN_BYTES
        && hasAllowance(nowNs)
        && channel.dueAt(spare, nowNs) <= nowNs
        && channel.isBelowGuarantee(nowNs) == guaranteed) {
      int bytes = channel.send(spare, nowNs);
      spend(bytes);
      sent += bytes;
    }
    return true;
  }

  private @Nullable ChannelSender choose(boolean spare, long nowNs) {
    ChannelSender best = null;
    for (int i = 0; i < channels.size(); i++) {
      ChannelSender channel = channels.get(i);
      boolean guaranteed = channel.isBelowGuarantee(nowNs);
      // Asking whether a channel is due costs most, so it comes last.
      if ((guaranteed || best == null || isAhead(channel, best))
          && channel.dueAt(spare, nowNs) <= nowNs
          && channel.port.isWritable()) {
        if (guaranteed) {
          return channel;
        }
        best = channel;
      }
    }
    if (best != null) {
      levelEquals(best);
    }
    return best;
  }

  private boolean isAhead(ChannelSender channel, ChannelSender other) {
    int order = Integer.compare(channel.settings.priority(), other.settings.priority());
    return order != 0 ? order > 0 : channel.turnBytes >> stintBits < other.turnBytes >> stintBits;
  }

  /** A channel with nothing to send earns nothing that it could later claim from its equals. */
  private void levelEquals(ChannelSender chosen) {
    for (int i = 0; i < channels.size(); i++) {
      ChannelSender channel = channels.get(i);
      if (channel.settings.priority() == chosen.settings.priority()) {
        channel.turnBytes =
            Math.max(channel.turnBytes, chosen.turnBytes - Math.max(TURN_BYTES, 1L << stintBits));
      }
    }
  }

  /**
   * The logarithm of the bytes for which a channel keeps the link. Every channel is compared for
   * every turn, and a shift is cheaper than a division.
   */
  private static int stintBits(double bytesPerSecond) {
    return Math.max(0, Math.getExponent(bytesPerSecond * STINT_SECONDS));
  }

  private boolean hasAllowance(long nowNs) {
    return pacer.allowance(nowNs) >= packetBytes;
  }
}
