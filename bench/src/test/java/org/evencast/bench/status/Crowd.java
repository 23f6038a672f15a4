package org.evencast.bench.status;

import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.MulticastSocket;
import java.net.NetworkInterface;
import java.util.List;
import org.evencast.common.net.GroupAddress;
import org.evencast.wire.Nack;
import org.evencast.wire.Norm;
import org.evencast.wire.Packet;
import org.evencast.wire.Report;

/**
 * Reports to a server as many stations, for a few minutes at most. Its arguments: group:port,
 * count.
 */
public final class Crowd {
  /** This station loses the most, and has a name that would be markup. */
  static final String WORST = "<img src=x onerror=alert(1)>";

  private Crowd() {}

  public static void main(String[] arguments) throws Exception {
    InetSocketAddress group = GroupAddress.parse(arguments[0]).group();
    int count = Integer.parseInt(arguments[1]);
    DatagramPacket heard = new DatagramPacket(new byte[65536], 65536);
    Packet packet = new Packet();
    try (MulticastSocket socket = new MulticastSocket(group)) {
      socket.joinGroup(group, NetworkInterface.getByName("eth0"));
      do {
        socket.receive(heard);
        packet.parse(heard.getData(), 0, heard.getLength());
      } while (packet.kind() != Packet.Kind.HEARTBEAT);
    }
    try (DatagramSocket socket = new DatagramSocket()) {
      for (int round = 0; round < 150; round++) {
        for (int id = 1; id <= count; id++) {
          boolean worst = id == count / 2;
          Report report =
              new Report(
                  worst ? WORST : "site-%04d".formatted(id),
                  worst ? 300_000 : id % 97 == 0 ? 20 * id + 10_000 : id,
                  10_000,
                  5000,
                  0,
                  worst ? 250 : 0);
          byte[] nack =
              new Nack(id, packet.sourceId(), 0, 0, packet.epoch(), report, List.of())
                  .encode(round, Norm.FEC_SMALL_BLOCK);
          socket.send(new DatagramPacket(nack, nack.length, heard.getSocketAddress()));
          Thread.sleep(2);
        }
      }
    }
  }
}
