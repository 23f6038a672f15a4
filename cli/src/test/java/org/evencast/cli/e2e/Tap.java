package org.evencast.cli.e2e;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.evencast.common.net.GroupAddress;

/** Records a group of the testbed on {@code lo}, and sends to it as anyone on the network could. */
final class Tap implements AutoCloseable {
  private final InetSocketAddress group;
  private final DatagramChannel in = DatagramChannel.open(StandardProtocolFamily.INET);
  private final DatagramChannel out = DatagramChannel.open(StandardProtocolFamily.INET);
  private final List<byte[]> heard = Collections.synchronizedList(new ArrayList<>());
  private volatile InetSocketAddress lastSource;

  Tap(String address) throws IOException {
    group = GroupAddress.parse(address).group();
    NetworkInterface lo = NetworkInterface.getByName("lo");
    in.setOption(StandardSocketOptions.SO_REUSEADDR, true);
    in.setOption(StandardSocketOptions.SO_RCVBUF, 8 << 20);
    in.bind(group).join(group.getAddress(), lo);
    out.setOption(StandardSocketOptions.IP_MULTICAST_IF, lo);
    out.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    Thread listener = new Thread(this::listen, "tap");
    listener.setDaemon(true);
    listener.start();
  }

  /** What others have sent to the group so far. */
  List<byte[]> heard() {
    return List.copyOf(heard);
  }

  /** What others have sent since the last call. */
  List<byte[]> take() {
    synchronized (heard) {
      List<byte[]> all = List.copyOf(heard);
      heard.clear();
      return all;
    }
  }

  void send(byte[] datagram) throws IOException {
    send(datagram, group);
  }

  void send(byte[] datagram, InetSocketAddress to) throws IOException {
    out.send(ByteBuffer.wrap(datagram), to);
  }

  void play(List<byte[]> recording) throws IOException {
    for (byte[] datagram : recording) {
      send(datagram);
    }
  }

  /** Where the last datagram that was heard came from. */
  InetSocketAddress lastSource() {
    return lastSource;
  }

  /** How many datagrams have been sent back to it since the last call. */
  int answers() throws IOException {
    out.configureBlocking(false);
    int count = 0;
    while (out.receive(ByteBuffer.allocate(1)) != null) {
      count++;
    }
    out.configureBlocking(true);
    return count;
  }

  @Override
  public void close() throws IOException {
    in.close();
    out.close();
  }

  private void listen() {
    ByteBuffer buffer = ByteBuffer.allocate(65_536);
    try {
      SocketAddress own = out.getLocalAddress();
      while (true) {
        SocketAddress from = in.receive(buffer.clear());
        if (!from.equals(own)) {
          lastSource = (InetSocketAddress) from;
          heard.add(Arrays.copyOf(buffer.array(), buffer.position()));
        }
      }
    } catch (IOException e) {
      // It has been closed.
    }
  }
}
