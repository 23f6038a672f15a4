package org.evencast.client.daemon;

import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.evencast.common.net.GroupAddress;
import org.evencast.wire.Announcement;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireException;

/** The channels on offer, by the announcements of any number of servers. Does no I/O. */
final class ChannelDirectory {
  static final int MAX_SERVERS = 64;
  static final int MAX_CHANNELS = 4096;

  /**
   * A lower revision is believed once the higher has not been heard for this long. Otherwise one
   * forged packet with a high revision could shut the real server out for good.
   */
  static final long STALE_NS = Duration.ofSeconds(5).toNanos();

  /**
   * A server is forgotten after this much silence, but only when another is heard. So channels stay
   * joined through an outage of any length.
   */
  static final long GONE_NS = Duration.ofHours(1).toNanos();

  private final Map<String, Server> servers = new TreeMap<>();

  private final boolean signed;

  /** With {@code signed}, a lower revision can only be a recording, and is never believed. */
  ChannelDirectory(boolean signed) {
    this.signed = signed;
  }

  private static final class Server {
    /** Channels of earlier revisions stay until every page of the current one has come. */
    final Map<String, AnnouncedChannel> offers = new TreeMap<>();

    final Map<String, AnnouncedChannel> current = new HashMap<>();
    final BitSet pagesSeen = new BitSet();
    long revision = -1;
    int pages;
    long heardNs;

    /** How often in a row an older list has come between two showings of the current one. */
    int rivalries;

    long rivalNs;

    boolean isWhole() {
      return pagesSeen.nextClearBit(0) >= pages;
    }
  }

  /**
   * Takes in one page.
   *
   * @return whether the offers changed
   * @throws WireException if the page is contradictory, or there is no room for it
   */
  boolean accept(Announcement page, long nowNs) throws WireException {
    List<AnnouncedChannel> listed = offersOf(page);
    boolean changed =
        servers.values().removeIf(s -> nowNs - s.heardNs > GONE_NS && isOther(s, page));
    Server server = servers.get(page.server());
    if (server == null) {
      changed |= makeRoom(nowNs);
      server = new Server();
      servers.put(page.server(), server);
    } else if (page.revision() < server.revision && (signed || nowNs - server.heardNs < STALE_NS)) {
      if (server.rivalries == 0 || server.heardNs > server.rivalNs) {
        server.rivalries = nowNs - server.rivalNs < STALE_NS ? server.rivalries + 1 : 1;
        server.rivalNs = nowNs;
      }
      return changed;
    }
    if (page.revision() != server.revision || page.pages() != server.pages) {
      server.revision = page.revision();
      server.pages = page.pages();
      server.pagesSeen.clear();
      server.current.clear();
    }
    server.heardNs = nowNs;
    int room = MAX_CHANNELS - servers.values().stream().mapToInt(s -> s.offers.size()).sum();
    boolean overflowed = false;
    for (AnnouncedChannel offer : listed) {
      if (server.offers.containsKey(offer.channel()) || room-- > 0) {
        server.current.put(offer.channel(), offer);
        changed |= !offer.equals(server.offers.put(offer.channel(), offer));
      } else {
        overflowed = true;
      }
    }
    server.pagesSeen.set(page.page());
    if (server.isWhole()) {
      changed |= server.offers.keySet().retainAll(server.current.keySet());
    }
    if (overflowed && !changed) {
      throw new WireException("more than " + MAX_CHANNELS + " channels are announced");
    }
    return changed;
  }

  List<AnnouncedChannel> offers() {
    return servers.values().stream().flatMap(server -> server.offers.values().stream()).toList();
  }

  /** A name under which two servers are announcing, so that one of them goes unheard. */
  Optional<String> sharedName(long nowNs) {
    return servers.entrySet().stream()
        .filter(e -> e.getValue().rivalries > 3 && nowNs - e.getValue().rivalNs < STALE_NS)
        .map(Map.Entry::getKey)
        .findFirst();
  }

  /** Whether some server's list has come whole. */
  boolean hasWholeList() {
    return servers.values().stream().anyMatch(Server::isWhole);
  }

  /** Whether others are announced and this channel is not. */
  boolean isWithdrawn(StreamId stream) {
    Server server = servers.get(stream.server());
    return hasWholeList() && (server == null || !server.offers.containsKey(stream.channel()));
  }

  private boolean isOther(Server server, Announcement page) {
    return !server.equals(servers.get(page.server()));
  }

  /** A server that is still heard keeps its place, however many names others invent. */
  private boolean makeRoom(long nowNs) throws WireException {
    if (servers.size() < MAX_SERVERS) {
      return false;
    }
    Server quietest =
        servers.values().stream().min(Comparator.comparingLong(s -> s.heardNs)).orElseThrow();
    if (nowNs - quietest.heardNs < STALE_NS) {
      throw new WireException("more than " + MAX_SERVERS + " servers make announcements");
    }
    return servers.values().remove(quietest);
  }

  private static List<AnnouncedChannel> offersOf(Announcement page) throws WireException {
    if (page.page() >= page.pages()) {
      throw new WireException("an announcement's page is beyond its last");
    }
    List<AnnouncedChannel> offers = new ArrayList<>();
    for (Announcement.Channel channel : page.channels()) {
      try {
        GroupAddress address = new GroupAddress(channel.group(), channel.source());
        offers.add(
            new AnnouncedChannel(page.server(), channel.name(), address, channel.restricted()));
      } catch (IllegalArgumentException e) {
        throw new WireException("an announced source does not suit its group");
      }
    }
    return offers;
  }
}
