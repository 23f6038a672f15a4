package org.evencast.common.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.common.net.Collector.waitUntil;

import io.netty.channel.ChannelOption;
import io.netty.channel.unix.IntegerUnixChannelOption;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@EnabledOnOs(OS.LINUX)
class SocketsTest {
  private static final SenderOptions ON_LO = new SenderOptions("lo", 16, 46, true);
  private static final DatagramHandler IGNORE = (data, offset, length, from, nowNs) -> {};

  /** Linux refuses to segment for a socket that sends no checksums. */
  private static final ChannelOption<Integer> NO_CHECKSUMS =
      new IntegerUnixChannelOption("SO_NO_CHECK", 1, 11);

  private final Collector received = new Collector();
  private NettyPacketLoop loop;
  private int port;

  @BeforeEach
  void findPort() throws IOException {
    try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
      port = socket.getLocalPort();
    }
  }

  @AfterEach
  void closeLoop() {
    loop.close();
  }

  @ParameterizedTest
  @CsvSource({"EPOLL,true", "EPOLL,false", "NIO,true"})
  void deliversMixedSizesWholeAndInOrder(Transport transport, boolean offload) {
    loop = new NettyPacketLoop("test", transport);
    loop.join(group(1), "lo", received);
    var sender =
        new NettyMulticastSender(loop, group(1), new SenderOptions("lo", 0, 0, offload), IGNORE);
    List<byte[]> sent = new ArrayList<>();
    int[][] runs = {{1400, 50}, {700, 1}, {1400, 3}, {9000, 9}, {1, 70}, {65_507, 1}, {30, 2}};
    for (int[] run : runs) {
      List<byte[]> packets = packets(run[0], run[1]);
      sent.addAll(packets);
      loop.run(() -> packets.forEach(packet -> sender.send(packet, packet.length)));
    }
    loop.run(sender::flush);

    assertThat(received.waitFor(sent.size())).containsExactlyElementsOf(sent);
    assertThat(sender.sendErrors()).isZero();
    assertThat(sender.isOffloading()).isEqualTo(offload && transport == Transport.EPOLL);
  }

  @ParameterizedTest
  @EnumSource
  void keepsManyGroupsOnOnePortApart(Transport transport) {
    loop = new NettyPacketLoop("test", transport);
    List<Collector> collectors = new ArrayList<>();
    for (int i = 0; i < 25; i++) {
      collectors.add(new Collector());
      loop.join(group(i), "lo", collectors.get(i));
    }
    var sender = new NettyMulticastSender(loop, group(0), ON_LO, IGNORE);
    loop.run(
        () -> {
          for (int i = 0; i < 25; i++) {
            sender.sendTo(group(i).group(), new byte[] {(byte) i}, 1);
          }
          sender.flush();
        });

    for (int i = 0; i < 25; i++) {
      assertThat(collectors.get(i).waitFor(1)).containsExactly(new byte[] {(byte) i});
    }
  }

  @ParameterizedTest
  @EnumSource
  void hearsOnlyTheNamedSourceAlsoAfterRejoining(Transport transport) {
    loop = new NettyPacketLoop("test", transport);
    Collector other = new Collector();
    loop.join(GroupAddress.parse("127.0.0.9@232.77.0.1:" + port), "lo", other);
    GroupAddress group = GroupAddress.parse("127.0.0.1@232.77.0.1:" + port);
    var receiver = loop.join(group, "lo", received);
    var sender = new NettyMulticastSender(loop, group, ON_LO, IGNORE);

    send(sender, packets(100, 1));
    received.waitFor(1);
    loop.run(receiver::rejoin);
    send(sender, packets(100, 1));

    assertThat(received.waitFor(2)).hasSize(2);
    assertThat(other.datagrams).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void repliesReachTheSenderWhereItsDataCameFrom(Transport transport) {
    loop = new NettyPacketLoop("test", transport);
    Collector replies = new Collector();
    loop.join(group(1), "lo", received);
    var sender = new NettyMulticastSender(loop, group(1), ON_LO, replies);
    send(sender, packets(100, 1));
    received.waitFor(1);
    assertThat(sender.localAddress()).contains(received.lastSender);

    var onInterface = loop.openUnicast("lo", false, IGNORE);
    var anywhere = loop.openUnicast(IGNORE);
    loop.run(() -> onInterface.send(received.lastSender, new byte[] {1, 0}, 1));
    loop.run(() -> anywhere.send(received.lastSender, new byte[] {2, 0}, 1));

    assertThat(replies.waitFor(2)).containsExactly(new byte[] {1}, new byte[] {2});
  }

  @Test
  void setsTheMulticastTtlAndTheClassOfService() {
    loop = new NettyPacketLoop("test", Transport.EPOLL);
    var sender = new NettyMulticastSender(loop, group(1), ON_LO, IGNORE);
    var config = loop.call(() -> sender.channel().config());

    assertThat(config.getOption(LinuxOptions.IP_MULTICAST_TTL)).isEqualTo(16);
    assertThat(config.getOption(ChannelOption.IP_TOS)).isEqualTo(46 << 2);
  }

  @Test
  void resendsPacketByPacketWhenTheKernelRefusesOffload() {
    loop = new NettyPacketLoop("test", Transport.EPOLL);
    loop.join(group(1), "lo", received);
    var sender = new NettyMulticastSender(loop, group(1), ON_LO, IGNORE);
    loop.run(() -> sender.channel().config().setOption(NO_CHECKSUMS, 1));
    List<byte[]> sent = packets(1400, 60);

    send(sender, sent);

    assertThat(received.waitFor(60)).containsExactlyElementsOf(sent);
    assertThat(sender.isOffloading()).isFalse();
    assertThat(sender.sendErrors()).isZero();
    assertThat(loop.call(sender::isWritable)).isTrue();
  }

  @Test
  void aTunnelLosesNothingWhenTheKernelRefusesOffload() {
    loop = new NettyPacketLoop("test", Transport.EPOLL);
    InetSocketAddress anyPort = Addresses.parseUnicast("127.0.0.1:0");
    var gateway = loop.openUnicast(anyPort, received).localAddress().orElseThrow();
    var tunnel = loop.call(() -> TunnelSocket.listen(loop, anyPort, IGNORE).branch(gateway));
    List<byte[]> sent = packets(1400, 60);

    loop.run(
        () -> {
          tunnel.channel().config().setOption(NO_CHECKSUMS, 1);
          sent.forEach(packet -> tunnel.send(gateway, packet));
          tunnel.flush();
        });

    assertThat(tunnel.sendErrors()).isZero();
    assertThat(received.waitFor(60)).containsExactlyElementsOf(sent);
    assertThat(loop.call(tunnel::isWritable)).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void pausesAndSaysWhyWhileWritesFail(Transport transport) {
    loop = new NettyPacketLoop("test", transport);
    var sender = new NettyMulticastSender(loop, group(1), ON_LO, IGNORE);
    AtomicInteger resumed = new AtomicInteger();
    sender.whenWritable(resumed::incrementAndGet);

    boolean writable =
        loop.call(
            () -> {
              send(sender, packets(65_520, 5));
              return sender.isWritable();
            });

    assertThat(writable).isFalse();
    assertThat(sender.sendErrors()).isEqualTo(5);
    assertThat(sender.problem().orElseThrow()).startsWith("cannot send to " + group(1));
    waitUntil(() -> resumed.get() > 0 && loop.call(sender::isWritable));
    send(sender, packets(100, 1));
    assertThat(sender.problem()).isEmpty();
  }

  @Test
  void countsWhatTheKernelDrops() {
    loop = new NettyPacketLoop("test", Transport.EPOLL);
    var receiver = new NettyMulticastReceiver(loop, group(1), "lo", 8192, received);
    var sender =
        new NettyMulticastSender(loop, group(1), new SenderOptions("lo", 0, 0, false), IGNORE);

    send(sender, packets(1400, 100));

    waitUntil(() -> receiver.kernelDrops() + received.datagrams.size() == 100);
    assertThat(receiver.kernelDrops()).isPositive();
    assertThat(receiver.bufferBytes()).isEqualTo(8192);
  }

  @Test
  void waitsForAnInterfaceThatIsNotThere() {
    loop = new NettyPacketLoop("test");
    var sender =
        new NettyMulticastSender(loop, group(1), new SenderOptions("absent0", 0, 0, true), IGNORE);

    send(sender, packets(100, 1));

    assertThat(loop.call(sender::isWritable)).isFalse();
    assertThat(sender.problem()).contains("interface absent0 does not exist or has no address");
    assertThat(sender.sendErrors()).isEqualTo(1);
    assertThat(Link.lookUp("absent0").mtu()).isEmpty();
    assertThat(Link.lookUp("127.0.0.1").mtu()).isPresent().isEqualTo(Link.lookUp("lo").mtu());
  }

  @ParameterizedTest
  @EnumSource
  void takesABusyPortOnceItIsFree(Transport transport) {
    loop = new NettyPacketLoop("test", transport);
    var first = loop.openUnicast(Addresses.parseUnicast("127.0.0.1:0"), IGNORE);
    InetSocketAddress address = first.localAddress().orElseThrow();
    var second = loop.openUnicast(address, IGNORE);
    assertThat(second.problem().orElseThrow()).startsWith("cannot open");

    first.close();

    waitUntil(() -> second.problem().isEmpty());
    assertThat(second.localAddress()).contains(address);
  }

  @ParameterizedTest
  @EnumSource
  void readsSocketsBesideAnAlarmThatIsAlwaysDue(Transport transport) {
    loop = new NettyPacketLoop("test", transport);
    loop.join(group(1), "lo", received);
    var sender = new NettyMulticastSender(loop, group(1), ON_LO, IGNORE);
    AtomicInteger rings = new AtomicInteger();
    Alarm[] alarm = new Alarm[1];
    alarm[0] =
        loop.newAlarm(
            nowNs -> {
              rings.incrementAndGet();
              alarm[0].wakeAt(nowNs);
            });
    loop.run(() -> alarm[0].wakeAt(System.nanoTime()));
    waitUntil(() -> rings.get() > 100);

    send(sender, packets(100, 10));

    assertThat(received.waitFor(10)).hasSize(10);
  }

  private GroupAddress group(int number) {
    return GroupAddress.parse("239.255.201." + number + ":" + port);
  }

  private void send(NettyMulticastSender sender, List<byte[]> packets) {
    loop.run(
        () -> {
          packets.forEach(packet -> sender.send(packet, packet.length));
          sender.flush();
        });
  }

  private static List<byte[]> packets(int size, int count) {
    Random random = new Random(size);
    List<byte[]> packets = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      packets.add(new byte[size]);
      random.nextBytes(packets.get(i));
    }
    return packets;
  }
}
