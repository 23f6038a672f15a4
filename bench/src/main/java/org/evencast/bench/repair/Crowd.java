package org.evencast.bench.repair;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.InetSocketAddress;
import java.net.MulticastSocket;
import java.net.NetworkInterface;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.wire.Heartbeat;
import org.evencast.wire.Nack;
import org.evencast.wire.Norm;
import org.evencast.wire.Packet;
import org.evencast.wire.Report;
import org.evencast.wire.Request;
import org.evencast.wire.WireException;

/**
 * Stands in for more stations than a machine can run: each NACK asks, under one of many ids, for a
 * few symbols of a block that the lab's first channel has just sent.
 */
final class Crowd {
  private static final int RECENT_BLOCKS = 20;

  private volatile long echoOffsetUs;
  private volatile long object;
  private volatile int blocksSent;

  private Crowd() {}

  static Job start(Host host, int stations, int nacksPerSecond, long seconds) {
    return host.java(Crowd.class, host.eth0().ipv4(), stations, nacksPerSecond, seconds);
  }

  public static void main(String[] args) throws IOException, WireException {
    InetSocketAddress own = new InetSocketAddress(args[0], 0);
    InetSocketAddress group = new InetSocketAddress("239.255.78.1", Daemon.FIRST_PORT);
    Crowd crowd = new Crowd();
    Packet first = new Packet();
    DatagramPacket datagram = new DatagramPacket(new byte[2048], 2048);
    try (MulticastSocket socket = new MulticastSocket(group)) {
      socket.setSoTimeout(30_000);
      socket.joinGroup(group, NetworkInterface.getByInetAddress(own.getAddress()));
      while (crowd.blocksSent <= RECENT_BLOCKS) {
        crowd.listen(socket, datagram, first);
      }
      Nack model =
          new Nack(0, first.sourceId(), first.instanceId(), 0, first.epoch(), null, List.of());
      InetSocketAddress server = (InetSocketAddress) datagram.getSocketAddress();
      Thread listener = new Thread(() -> crowd.follow(socket, datagram, first));
      listener.setDaemon(true);
      listener.start();
      System.out.println("asking");
      crowd.ask(own, server, model, args);
    }
  }

  private void ask(InetSocketAddress own, InetSocketAddress server, Nack model, String[] args)
      throws IOException {
    int stations = Integer.parseInt(args[1]);
    long gapNs = 1_000_000_000L / Integer.parseInt(args[2]);
    long count = Long.parseLong(args[2]) * Long.parseLong(args[3]);
    SplittableRandom random = new SplittableRandom(1);
    try (MulticastSocket socket = new MulticastSocket(own)) {
      long startNs = System.nanoTime();
      for (long n = 0; n < count; n++) {
        if (n % 20 == 0) {
          LockSupport.parkNanos(startNs + n * gapNs - System.nanoTime());
        }
        int station = 1 + (int) (n % stations);
        int block = Math.max(0, blocksSent - 1 - random.nextInt(RECENT_BLOCKS));
        byte[] nack =
            new Nack(
                    station,
                    model.sourceId(),
                    model.instanceId(),
                    echoOffsetUs + System.nanoTime() / 1000,
                    model.epoch(),
                    new Report("crowd-" + station, 10_000, 20_000, 0, 1, 0),
                    List.of(Request.symbols(object, block, 128, 140, 140 + random.nextInt(3))))
                .encode((int) n, Norm.FEC_SMALL_BLOCK);
        socket.send(new DatagramPacket(nack, nack.length, server));
      }
    }
  }

  private void follow(MulticastSocket socket, DatagramPacket datagram, Packet packet) {
    try {
      while (true) {
        listen(socket, datagram, packet);
      }
    } catch (IOException | WireException e) {
      System.out.println("stopped listening: " + e.getMessage());
    }
  }

  private void listen(MulticastSocket socket, DatagramPacket datagram, Packet packet)
      throws IOException, WireException {
    socket.receive(datagram);
    packet.parse(datagram.getData(), 0, datagram.getLength());
    if (packet.kind() == Packet.Kind.HEARTBEAT) {
      Heartbeat heartbeat = Heartbeat.decode(packet.reader());
      echoOffsetUs = heartbeat.clockUs() - System.nanoTime() / 1000;
      if (!heartbeat.open().isEmpty()) {
        object = heartbeat.open().get(0).from();
        blocksSent = heartbeat.open().get(0).blocksSent();
      }
    }
  }
}
