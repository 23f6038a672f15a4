package org.evencast.probe.live;

import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.OptionalLong;
import org.evencast.probe.report.ProbeReport;

/** The JDK's socket. A packet is stamped when it is read, so the error is measured as well. */
final class PortableTimedSocket implements TimedSocket {
  private final DatagramChannel channel;
  private final ByteBuffer buffer = ByteBuffer.allocate(65_536);
  private final long openedNs = TestPacket.wallClockNs();
  private long emptyNs = openedNs;
  private long worstErrorNs;

  private PortableTimedSocket(DatagramChannel channel) {
    this.channel = channel;
  }

  static PortableTimedSocket open(FlowEndpoint endpoint) throws IOException {
    DatagramChannel channel =
        DatagramChannel.open(
            endpoint.isIpv6() ? StandardProtocolFamily.INET6 : StandardProtocolFamily.INET);
    try {
      channel.setOption(StandardSocketOptions.SO_REUSEADDR, endpoint.isGroup());
      channel.setOption(StandardSocketOptions.SO_RCVBUF, BUFFER_BYTES);
      channel.bind(endpoint.address()).configureBlocking(false);
      if (endpoint.isGroup()) {
        NetworkInterface device = endpoint.link().orElseThrow().device();
        InetAddress source = endpoint.source();
        if (source == null) {
          channel.join(endpoint.address().getAddress(), device);
        } else {
          channel.join(endpoint.address().getAddress(), device, source);
        }
      }
      return new PortableTimedSocket(channel);
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  @Override
  public long openedNs() {
    return openedNs;
  }

  @Override
  public int drain(Sink sink) throws IOException {
    for (int count = 0; count < PACKETS_PER_DRAIN; count++) {
      long beforeNs = TestPacket.wallClockNs();
      if (channel.receive(buffer.clear()) == null) {
        emptyNs = beforeNs;
        return count;
      }
      long nowNs = TestPacket.wallClockNs();
      // It arrived at some time since the socket was last found empty.
      worstErrorNs = Math.max(worstErrorNs, nowNs - emptyNs);
      sink.accept(nowNs, buffer.position(), buffer.flip());
    }
    return PACKETS_PER_DRAIN;
  }

  @Override
  public long restNs() {
    return 20_000;
  }

  @Override
  public OptionalLong drops() {
    return OptionalLong.empty();
  }

  @Override
  public void describe(ProbeReport report) {
    report.add("timestamps", "program", "Timestamps", "taken as this program read each packet");
    report.time("timestamp_error", "  late by at most", worstErrorNs);
    report.note("A pause of this program looks like a burst. To be sure, analyse a capture.");
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
