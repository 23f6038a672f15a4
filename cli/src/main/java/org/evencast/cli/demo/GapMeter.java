package org.evencast.cli.demo;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.DatagramChannel;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Listens to a channel, and times the pause in its data when another node begins to send it. */
final class GapMeter implements AutoCloseable {
  /** The first byte of a DATA packet: NORM's version 1, and type 2. */
  private static final byte DATA = 0x12;

  private final DatagramChannel socket;
  private volatile @Nullable Duration gap;

  GapMeter(InetSocketAddress group) throws IOException {
    socket = DatagramChannel.open(StandardProtocolFamily.INET);
    try {
      socket.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(group);
      socket.join(
          group.getAddress(), NetworkInterface.getByInetAddress(InetAddress.getLoopbackAddress()));
    } catch (IOException e) {
      socket.close();
      throw e;
    }
    new Thread(this::listen, "gap-meter").start();
  }

  /** Empty until data has come from a second node. */
  Optional<Duration> gap() {
    return Optional.ofNullable(gap);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private void listen() {
    ByteBuffer firstByte = ByteBuffer.allocate(1);
    SocketAddress sender = null;
    long heardNs = 0;
    try {
      while (gap == null) {
        SocketAddress source = socket.receive(firstByte.clear());
        if (firstByte.get(0) == DATA) {
          long nowNs = System.nanoTime();
          // The nodes share an address here, but not a port.
          if (sender != null && !sender.equals(source)) {
            gap = Duration.ofNanos(nowNs - heardNs);
          }
          sender = source;
          heardNs = nowNs;
        }
      }
    } catch (ClosedChannelException e) {
      // The demo is over.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
