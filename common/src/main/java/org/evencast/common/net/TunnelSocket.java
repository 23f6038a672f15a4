package org.evencast.common.net;

import io.netty.channel.epoll.EpollDatagramChannel;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.unix.Errors;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.net.PortUnreachableException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A relay's port, or a branch of it that is connected to one gateway. The kernel gives each branch
 * a send buffer of its own, so packets that wait for a slow or vanished gateway hold up no other.
 */
public final class TunnelSocket extends UdpSocket implements PacketRun.Outcome {
  private static final int SEND_BUFFER_BYTES = 512 << 10;
  private static final int RECEIVE_BUFFER_BYTES = 4 << 20;

  private final InetSocketAddress local;
  private final DatagramHandler handler;
  private final @Nullable TunnelSocket trunk;
  private final @Nullable InetSocketAddress peer;
  private final AtomicLong sendErrors;

  private @Nullable PacketRun gathering;
  private int waitingPackets;
  private boolean offloading;
  private long refusals;

  private TunnelSocket(
      NettyPacketLoop loop,
      InetSocketAddress local,
      DatagramHandler handler,
      @Nullable TunnelSocket trunk,
      @Nullable InetSocketAddress peer) {
    super(loop, null, family(local.getAddress() instanceof Inet6Address), handler);
    this.local = local;
    this.handler = handler;
    this.trunk = trunk;
    this.peer = peer;
    sendErrors = trunk == null ? new AtomicLong() : trunk.sendErrors;
    start();
  }

  /** Listens on one address, which must not be the wildcard: replies have to leave from it. */
  public static TunnelSocket listen(
      NettyPacketLoop loop, InetSocketAddress local, DatagramHandler handler) {
    return new TunnelSocket(loop, local, handler, null, null);
  }

  /**
   * Opens a branch: a socket on the same port, connected to the peer. What the peer sends goes to
   * the same handler as before.
   */
  public TunnelSocket branch(InetSocketAddress peer) {
    return new TunnelSocket(loop, localAddress().orElse(local), handler, this, peer);
  }

  /** False while the kernel has not taken all that was flushed. */
  public boolean isWritable() {
    return channel() != null && waitingPackets == 0;
  }

  /** How often the peer's host has said that nothing listens there. */
  public long refusals() {
    return refusals;
  }

  /** Packets that never left the host, those of its branches included. */
  public long sendErrors() {
    return sendErrors.get();
  }

  /** Copies a packet. Packets of equal size between two flushes reach the kernel as one write. */
  public void send(InetSocketAddress to, byte[] packet) {
    if (gathering == null || !gathering.tryAdd(to, packet, packet.length)) {
      flush();
      gathering = new PacketRun(loop.runBuffers(), to, packet, packet.length);
    }
  }

  public void flush() {
    PacketRun run = gathering;
    DatagramChannel channel = channel();
    if (run == null) {
      return;
    }
    gathering = null;
    if (channel == null) {
      sendErrors.addAndGet(run.packets());
      run.release();
    } else {
      waitingPackets += run.packets();
      run.writeTo(channel, offloading, this);
      channel.flush();
    }
  }

  /** A route may refuse segmented writes, and always does for packets above its MTU. */
  @Override
  public void offloadRefused(Throwable failure) {
    offloading = false;
  }

  @Override
  public void written(int packets, @Nullable Throwable failure) {
    waitingPackets -= packets;
    if (failure != null) {
      sendErrors.addAndGet(packets);
      refusals += isPortClosed(failure) ? 1 : 0;
    }
  }

  private static boolean isPortClosed(Throwable failure) {
    return failure instanceof PortUnreachableException
        || (failure instanceof Errors.NativeIoException e
            && e.expectedErr() == Errors.ERROR_ECONNREFUSED_NEGATIVE);
  }

  @Override
  boolean absorbs(Throwable failure) {
    boolean gone = isPortClosed(failure);
    refusals += gone ? 1 : 0;
    return gone;
  }

  @Override
  void setUp(DatagramChannel fresh) throws IOException {
    fresh.config().setSendBufferSize(SEND_BUFFER_BYTES);
    offloading = isEpoll() && EpollDatagramChannel.isSegmentedDatagramPacketSupported();
    DatagramChannel shared = trunk == null ? null : trunk.channel();
    if (shared == null || peer == null) {
      fresh.config().setReceiveBufferSize(RECEIVE_BUFFER_BYTES);
      bind(fresh, local);
      return;
    }
    // The port is shared only for this moment, so no other program can bind to it.
    fresh.config().setReuseAddress(true);
    shared.config().setReuseAddress(true);
    try {
      require(fresh.bind(local));
    } finally {
      shared.config().setReuseAddress(false);
    }
    require(fresh.connect(peer));
  }

  @Override
  void closing() {
    flush();
  }

  @Override
  public String toString() {
    return "the relay's socket "
        + (peer == null ? "on " + Addresses.format(local) : "to " + Addresses.format(peer));
  }
}
