package org.evencast.reception.via;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.evencast.common.net.DatagramHandler;
import org.evencast.common.net.PacketLoop;
import org.evencast.common.net.UnicastSocket;
import org.evencast.reception.amt.AmtMessage;
import org.evencast.reception.amt.Gateway;
import org.evencast.reception.amt.GeneralQuery;
import org.evencast.reception.amt.MulticastData;
import org.evencast.reception.amt.WantedGroup;
import org.evencast.wire.WireException;
import org.jspecify.annotations.Nullable;

/** Receives from one relay, through a tunnel for each family of groups that is wanted. */
final class TunnelWay implements Way {
  private final Map<Boolean, TunnelEnd> ends = new HashMap<>();
  private final SecureRandom random = new SecureRandom();
  private final PacketLoop loop;
  private final int index;
  private final Via.Amt relay;
  private final long ownId;
  private final RelayLocator locator;
  private final Runnable onBadMessage;

  TunnelWay(PacketLoop loop, int index, Via.Amt relay, long ownId, Runnable onBadMessage) {
    this.loop = loop;
    this.index = index;
    this.relay = relay;
    this.ownId = ownId;
    this.onBadMessage = onBadMessage;
    locator = new RelayLocator(relay, InetAddress::getAllByName);
  }

  @Override
  public void add(GroupFeed feed) {
    TunnelEnd end = ends.computeIfAbsent(feed.address().isIpv6(), TunnelEnd::new);
    end.feeds
        .computeIfAbsent(feed.address().group(), unused -> new CopyOnWriteArrayList<>())
        .add(feed);
    end.changed = true;
  }

  @Override
  public void remove(GroupFeed feed) {
    boolean ipv6 = feed.address().isIpv6();
    TunnelEnd end = Objects.requireNonNull(ends.get(ipv6));
    end.feeds.computeIfPresent(
        feed.address().group(), (group, same) -> same.remove(feed) && same.isEmpty() ? null : same);
    end.changed = true;
    if (end.feeds.isEmpty()) {
      ends.remove(ipv6);
      end.gateway.close();
      end.socket.close();
    }
  }

  @Override
  public void poll(long nowNs) {
    ends.values().forEach(end -> end.poll(nowNs));
  }

  @Override
  public Stream<String> problems(GroupFeed feed) {
    return Stream.ofNullable(ends.get(feed.address().isIpv6()))
        .flatMap(end -> end.problem().stream());
  }

  @Override
  public List<Long> path() {
    return ends.values().stream().flatMap(end -> end.gateway.path().stream()).toList();
  }

  private final class TunnelEnd implements DatagramHandler, Gateway.Port {
    final Map<InetSocketAddress, List<GroupFeed>> feeds = new HashMap<>();
    final Gateway gateway;
    final UnicastSocket socket;
    boolean changed;

    private final MulticastData message = new MulticastData();
    private final Set<GroupFeed> fed = new LinkedHashSet<>();

    TunnelEnd(boolean ipv6) {
      gateway = new Gateway(this, ipv6, ownId, random, loop.clock().nanos());
      socket = loop.openUnicast(this);
    }

    void poll(long nowNs) {
      if (changed) {
        changed = false;
        gateway.want(
            feeds.values().stream()
                .flatMap(List::stream)
                .map(feed -> WantedGroup.of(feed.address()))
                .collect(Collectors.toSet()));
      }
      gateway.poll(nowNs);
    }

    Optional<String> problem() {
      return switch (gateway.state()) {
        case CONNECTING, CONNECTED -> socket.problem();
        case FULL -> Optional.of(relay + " takes no more tunnels");
        case LOOP ->
            Optional.of(
                "%s is not used: it is fed by this relay, which is a loop, or by a chain of %d"
                    .formatted(relay, GeneralQuery.MAX_PATH));
        case UNANSWERED ->
            Optional.of(
                relay
                    + " does not answer: "
                    + locator
                        .problem()
                        .or(socket::lastSendError)
                        .orElse("it is down, out of reach, or does not serve this address"));
      };
    }

    @Override
    public @Nullable InetSocketAddress locate() {
      return locator.next();
    }

    @Override
    public void send(InetSocketAddress to, byte[] bytes) {
      socket.send(to, bytes, bytes.length);
    }

    @Override
    public void onDatagram(
        byte[] data, int offset, int length, InetSocketAddress from, long nowNs) {
      try {
        if (!MulticastData.isOne(data, offset, length)) {
          gateway.onMessage(AmtMessage.decode(data, offset, length), from, nowNs);
        } else if (gateway.acceptData(from, nowNs)) {
          message.parse(data, offset, length);
          dispatch(data, nowNs);
        }
      } catch (WireException e) {
        onBadMessage.run();
      }
    }

    private void dispatch(byte[] data, long nowNs) {
      InetSocketAddress source = message.source();
      int offset = message.payloadOffset();
      int length = message.payloadLength();
      for (GroupFeed feed : feeds.getOrDefault(message.group(), List.of())) {
        InetAddress wanted = feed.address().source();
        if ((wanted == null || wanted.equals(source.getAddress()))
            && feed.admit(index, 0, data, offset, length, source, nowNs)) {
          fed.add(feed);
          feed.deliver(data, offset, length, source, message.ttl(), nowNs);
        }
      }
    }

    @Override
    public void onReadComplete() {
      fed.forEach(GroupFeed::readComplete);
      fed.clear();
    }
  }
}
