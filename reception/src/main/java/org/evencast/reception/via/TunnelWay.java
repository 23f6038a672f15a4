package org.evencast.reception.via;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.Comparator;
import java.util.LinkedHashMap;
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

/** Receives from one relay, through one tunnel that is open while any group is wanted. */
final class TunnelWay implements Way {
  /** Above the ports that Linux hands out by itself. */
  private static final int FIRST_PORT = 61_000;

  /** What Linux's relay serves to one gateway. It ignores further groups without a word. */
  private static final int LINUX_GROUPS = 32;

  /** Several heartbeats of an idle channel. */
  private static final long SILENT_NS = 5_000_000_000L;

  private final SecureRandom random = new SecureRandom();
  private final PacketLoop loop;
  private final int index;
  private final Via.Amt relay;
  private final long ownId;
  private final RelayLocator locator;
  private final Runnable onBadMessage;
  private @Nullable TunnelEnd end;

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
    if (end == null) {
      end = new TunnelEnd();
    }
    end.groups.computeIfAbsent(feed.address().group(), unused -> new JoinedGroup()).feeds.add(feed);
    end.changed = true;
  }

  @Override
  public void remove(GroupFeed feed) {
    TunnelEnd open = Objects.requireNonNull(end);
    open.groups.computeIfPresent(
        feed.address().group(),
        (address, group) -> group.feeds.remove(feed) && group.feeds.isEmpty() ? null : group);
    open.changed = true;
    if (open.groups.isEmpty()) {
      end = null;
      open.gateway.close();
      open.socket.close();
    }
  }

  @Override
  public void poll(long nowNs) {
    if (end != null) {
      end.poll(nowNs);
    }
  }

  @Override
  public Stream<String> problems(GroupFeed feed) {
    TunnelEnd open = end;
    return open == null ? Stream.empty() : open.problem().or(() -> open.leftOut(feed)).stream();
  }

  @Override
  public List<Long> path() {
    return end == null ? List.of() : end.gateway.path();
  }

  /**
   * The same port at every start. Linux's relay knows a gateway by its address, and answers at the
   * port that it first saw until it has heard no update for 13 minutes.
   */
  private int localPort() {
    return FIRST_PORT + Math.floorMod(relay.toString().hashCode(), 65_536 - FIRST_PORT);
  }

  /** The feeds of one group and port. */
  private final class JoinedGroup {
    final List<GroupFeed> feeds = new CopyOnWriteArrayList<>();
    long heardNs = loop.clock().nanos();
  }

  private final class TunnelEnd implements DatagramHandler, Gateway.Port {
    final Map<InetSocketAddress, JoinedGroup> groups = new LinkedHashMap<>();
    final Gateway gateway;
    final UnicastSocket socket;
    boolean changed;

    private final MulticastData message = new MulticastData();
    private final Set<GroupFeed> fed = new LinkedHashSet<>();

    TunnelEnd() {
      gateway = new Gateway(this, ownId, random, loop.clock().nanos());
      socket = loop.openUnicast(localPort(), this);
    }

    void poll(long nowNs) {
      if (changed) {
        changed = false;
        gateway.want(
            groups.values().stream()
                .flatMap(group -> group.feeds.stream())
                .sorted(Comparator.comparing(feed -> !feed.isBeacon())) // Announcements first.
                .map(feed -> WantedGroup.of(feed.address()))
                .collect(Collectors.toCollection(LinkedHashSet::new)));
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

    /** Explains a silent group, if the relay is another maker's and may have had too many. */
    Optional<String> leftOut(GroupFeed feed) {
      JoinedGroup group = groups.get(feed.address().group());
      boolean silent = group != null && loop.clock().nanos() - group.heardNs > SILENT_NS;
      return silent && groups.size() > LINUX_GROUPS && gateway.path().isEmpty()
          ? Optional.of(
              "%s does not send all of the %d groups that are wanted: Linux's relay serves only %d to one address"
                  .formatted(relay, groups.size(), LINUX_GROUPS))
          : Optional.empty();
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
      JoinedGroup group = groups.get(message.group());
      if (group == null) {
        return;
      }
      group.heardNs = nowNs;
      for (GroupFeed feed : group.feeds) {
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
