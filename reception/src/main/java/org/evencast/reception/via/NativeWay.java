package org.evencast.reception.via;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.evencast.common.net.DatagramHandler;
import org.evencast.common.net.MulticastReceiver;
import org.evencast.common.net.PacketLoop;

/** Joins each group on each interface. */
final class NativeWay implements Way {
  private final Map<GroupFeed, List<MulticastReceiver>> sockets = new HashMap<>();
  private final PacketLoop loop;
  private final int index;
  private final List<String> interfaces;

  NativeWay(PacketLoop loop, int index, List<String> interfaces) {
    this.loop = loop;
    this.index = index;
    this.interfaces = interfaces;
  }

  @Override
  public void add(GroupFeed feed) {
    List<MulticastReceiver> opened = new ArrayList<>();
    for (String name : interfaces) {
      Leg leg = new Leg(feed, opened.size());
      opened.add(loop.join(feed.address(), name, leg));
    }
    sockets.put(feed, opened);
    feed.setSockets(opened);
  }

  @Override
  public void remove(GroupFeed feed) {
    Objects.requireNonNull(sockets.remove(feed)).forEach(MulticastReceiver::close);
    feed.setSockets(List.of());
  }

  @Override
  public Stream<String> problems(GroupFeed feed) {
    return sockets.getOrDefault(feed, List.of()).stream()
        .flatMap(socket -> socket.problem().stream());
  }

  private final class Leg implements DatagramHandler {
    private final GroupFeed feed;
    private final int number;

    Leg(GroupFeed feed, int number) {
      this.feed = feed;
      this.number = number;
    }

    @Override
    public void onDatagram(
        byte[] data, int offset, int length, InetSocketAddress from, long nowNs) {
      if (feed.admit(index, number, data, offset, length, from, nowNs)) {
        feed.deliver(data, offset, length, from, Reception.FIRST_TTL, nowNs);
      }
    }

    @Override
    public void onReadComplete() {
      feed.readComplete();
    }
  }
}
