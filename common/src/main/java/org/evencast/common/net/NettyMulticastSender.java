package org.evencast.common.net;

import io.netty.channel.epoll.EpollDatagramChannel;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.DatagramChannelConfig;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands packets of equal size between two flushes to the kernel as one write. */
final class NettyMulticastSender extends UdpSocket implements MulticastSender, PacketRun.Outcome {
  private static final Logger LOG = LoggerFactory.getLogger(NettyMulticastSender.class);

  /** Small enough to fill, and so push back, before an interface's queue of 1,000 overflows. */
  private static final int SEND_BUFFER_BYTES = 512 << 10;

  /** Room for a NACK from each of some thousands of stations at once. */
  private static final int RECEIVE_BUFFER_BYTES = 4 << 20;

  /** With this many packets gathered, the socket flushes unasked. */
  private static final int FLUSH_PACKETS = 64;

  /** Netty would queue without limit for a caller that ignores {@link #isWritable}. */
  private static final int MAX_WAITING_PACKETS = 1024;

  /** This many failed writes in a row mean a broken path, not a stray loss. */
  private static final int FAILURES_BEFORE_PAUSE = 4;

  /**
   * Ten seconds in which the kernel takes no packet mean that the interface's queue has stopped.
   */
  private static final int STALLED_TICKS = 20;

  private final GroupAddress group;
  private final SenderOptions options;

  private final AtomicLong sendErrors = new AtomicLong();
  private Runnable whenWritable = () -> {};

  private @Nullable PacketRun gathering;
  private int unflushedPackets;

  /** Packets given to Netty that the kernel has neither taken nor refused. */
  private int waitingPackets;

  private boolean kernelFull;
  private boolean paused;
  private int failuresInARow;
  private int fullTicks;
  private volatile boolean offloading;
  private volatile @Nullable String sendProblem;

  /** Opens the socket now, or as soon as the interface allows. */
  NettyMulticastSender(
      NettyPacketLoop loop, GroupAddress group, SenderOptions options, DatagramHandler replies) {
    super(loop, options.interfaceName(), family(group.isIpv6()), replies);
    this.group = group;
    this.options = options;
    start();
  }

  @Override
  public boolean isWritable() {
    return channel() != null && !kernelFull && !paused;
  }

  @Override
  public void whenWritable(Runnable action) {
    loop.run(() -> whenWritable = action);
  }

  @Override
  public void send(byte[] packet, int length) {
    sendTo(group.group(), packet, length);
  }

  @Override
  public void sendTo(InetSocketAddress to, byte[] packet, int length) {
    if (length <= 0) {
      throw new IllegalArgumentException("a packet cannot be empty");
    }
    if (channel() == null || waitingPackets >= MAX_WAITING_PACKETS) {
      sendErrors.incrementAndGet();
      return;
    }
    if (gathering == null || !gathering.tryAdd(to, packet, length)) {
      writeGathered();
      gathering = new PacketRun(loop.runBuffers(), to, packet, length);
    }
    if (++unflushedPackets >= FLUSH_PACKETS) {
      flush();
    }
  }

  @Override
  public void skip() {
    sendErrors.incrementAndGet();
  }

  @Override
  public void flush() {
    DatagramChannel channel = channel();
    if (channel != null && unflushedPackets > 0) {
      unflushedPackets = 0;
      writeGathered();
      channel.flush();
      kernelFull = waitingPackets > 0;
    }
  }

  @Override
  public long sendErrors() {
    return sendErrors.get();
  }

  /** Whether segmentation offload is in use: asked for, supported, and not refused so far. */
  boolean isOffloading() {
    return offloading;
  }

  @Override
  public Optional<String> problem() {
    return super.problem().or(() -> Optional.ofNullable(sendProblem));
  }

  private void writeGathered() {
    PacketRun run = gathering;
    DatagramChannel channel = channel();
    if (run == null || channel == null) {
      return;
    }
    gathering = null;
    waitingPackets += run.packets();
    run.writeTo(channel, offloading, this);
  }

  @Override
  public void offloadRefused(Throwable failure) {
    if (offloading) {
      offloading = false;
      LOG.warn("Sending to {} without segmentation offload: {}", group, reason(failure));
    }
  }

  @Override
  public void written(int packets, @Nullable Throwable failure) {
    waitingPackets -= packets;
    fullTicks = 0;
    if (failure != null) {
      sendErrors.addAndGet(packets);
      if (channel() != null && ++failuresInARow >= FAILURES_BEFORE_PAUSE) {
        pause("cannot send to " + group + ": " + reason(failure));
      }
    } else if (failuresInARow > 0) {
      failuresInARow = 0;
      if (sendProblem != null) {
        sendProblem = null;
        LOG.info("Sending to {} works again", group);
      }
    }
    if (kernelFull && waitingPackets == 0) {
      kernelFull = false;
      loop.execute(whenWritable);
    }
  }

  /** Stops the caller from pouring its queue into a broken path. Each tick allows another try. */
  private void pause(String reason) {
    paused = true;
    failuresInARow = FAILURES_BEFORE_PAUSE;
    if (!reason.equals(sendProblem)) {
      LOG.warn("Waiting: {}", reason);
    }
    sendProblem = reason;
  }

  @Override
  void tick() {
    if (kernelFull && ++fullTicks == STALLED_TICKS) {
      pause(
          "cannot send to "
              + group
              + ": interface "
              + options.interfaceName()
              + " has taken no packet for over 10 s; check the link, and its queue with tc -s qdisc");
    }
    if (paused) {
      paused = false;
      loop.execute(whenWritable);
    }
  }

  @Override
  void setUp(DatagramChannel fresh) throws IOException {
    DatagramChannelConfig config = fresh.config();
    config.setNetworkInterface(link().device());
    config.setTrafficClass(options.dscp() << 2);
    config.setSendBufferSize(SEND_BUFFER_BYTES);
    config.setReceiveBufferSize(RECEIVE_BUFFER_BYTES);
    if (isEpoll()) {
      config.setOption(
          isIpv6() ? LinuxOptions.IPV6_MULTICAST_HOPS : LinuxOptions.IP_MULTICAST_TTL,
          options.ttl());
    } else {
      config.setTimeToLive(options.ttl());
    }
    bind(fresh, new InetSocketAddress(link().address(isIpv6()).orElseThrow(), 0));
  }

  @Override
  void opened() {
    // What an earlier route refused, this one may allow.
    offloading =
        options.offload() && isEpoll() && EpollDatagramChannel.isSegmentedDatagramPacketSupported();
    paused = false;
    failuresInARow = 0;
    sendProblem = null;
    loop.execute(() -> whenWritable.run());
  }

  @Override
  void closing() {
    flush();
  }

  @Override
  public String toString() {
    return "the socket that sends to " + group;
  }
}
