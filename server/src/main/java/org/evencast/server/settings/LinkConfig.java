package org.evencast.server.settings;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import org.evencast.common.config.ConfigException;
import org.evencast.common.net.Link;
import org.evencast.common.units.Rate;
import org.evencast.server.core.LinkSettings;
import org.evencast.wire.Checksum;
import org.evencast.wire.Layout;
import org.evencast.wire.Norm;
import org.jspecify.annotations.Nullable;

/**
 * The link that all channels share.
 *
 * @param interfaces one, or two that both carry every packet
 * @param overheadBytes what the link adds to each IP packet
 * @param nackAddress where stations send NACKs; null for where the data comes from
 * @param nackListen where those arrive, which differs behind NAT
 */
public record LinkConfig(
    List<String> interfaces,
    LinkSettings settings,
    int overheadBytes,
    boolean offload,
    @Nullable InetSocketAddress nackAddress,
    @Nullable InetSocketAddress nackListen) {

  public static final Rate LOWEST_RATE = new Rate(64_000);
  static final int ETHERNET_HEADER = 14;

  /** A link with the defaults. */
  public static LinkConfig of(String interfaceName, LinkSettings settings, boolean offload) {
    return new LinkConfig(List.of(interfaceName), settings, ETHERNET_HEADER, offload, null, null);
  }

  /** The cap on all that is sent. */
  public Rate rate() {
    return new Rate(settings.bitsPerSecond());
  }

  public double repairShare() {
    return settings.repairShare();
  }

  /**
   * The segment size for a channel. "Auto" fills the smallest MTU, and is the default size while an
   * interface is absent.
   */
  public int segmentSize(SegmentSize wanted, Destination destination, ChannelAccess access) {
    if (wanted.bytes().isPresent()) {
      return wanted.bytes().getAsInt();
    }
    int size = Layout.MAX_SEGMENT;
    for (String name : interfaces) {
      int fits = room(name, destination, access) - checksumBytes(access);
      size = Math.min(size, Link.lookUp(name).exists() ? fits : Coding.DEFAULT_SEGMENT);
    }
    return Math.max(Coding.MIN_SEGMENT, size);
  }

  /** What a datagram for that group grows by on its way to the wire. */
  public int overheadBytes(Destination destination) {
    return overheadBytes + destination.headerBytes();
  }

  /** Refuses a channel whose packets the interface would have to cut up, if that exists yet. */
  public void checkMtu(ChannelConfig channel) {
    interfaces.forEach(name -> checkMtu(channel, name));
  }

  /** The largest segment of the channel that an interface can carry whole. */
  public static int largestSegment(ChannelConfig channel, String interfaceName) {
    return room(interfaceName, channel.destination(), channel.access());
  }

  /** The largest segment of the channel for which an interface has room for a checksum too. */
  public static int largestCheckedSegment(ChannelConfig channel, String interfaceName) {
    return largestSegment(channel, interfaceName) - checksumBytes(channel.access());
  }

  /** Whether the channel's packets get a checksum. Those of a restricted one have their seal. */
  public boolean hasChecksums(ChannelConfig channel) {
    return !channel.access().isRestricted() && checksumWarning(channel).isEmpty();
  }

  /** Says so if the channel's segments fill the MTU, and so leave no room for a checksum. */
  public Optional<String> checksumWarning(ChannelConfig channel) {
    for (String name : interfaces) {
      int fits = largestCheckedSegment(channel, name);
      if (channel.coding().segmentSize() > fits) {
        return Optional.of(
            "the MTU of %s leaves no room for a checksum, so one damaged packet can spoil a whole file; set segment-size to %d or less"
                .formatted(name, fits));
      }
    }
    return Optional.empty();
  }

  private static int room(String interfaceName, Destination destination, ChannelAccess access) {
    return Link.lookUp(interfaceName).mtu().orElse(Integer.MAX_VALUE)
        - destination.headerBytes()
        - Norm.DATA_HEADER
        - access.overheadBytes();
  }

  private static int checksumBytes(ChannelAccess access) {
    return access.isRestricted() ? 0 : Checksum.BYTES;
  }

  private static void checkMtu(ChannelConfig channel, String interfaceName) {
    int mtu = Link.lookUp(interfaceName).mtu().orElse(Integer.MAX_VALUE);
    int fits = largestSegment(channel, interfaceName);
    if (channel.coding().segmentSize() > fits) {
      throw new ConfigException(
          "channel %s: a segment-size of %d does not fit the MTU of %s, which is %d; the most that fits is %d"
              .formatted(
                  channel.name(),
                  channel.coding().segmentSize(),
                  interfaceName,
                  mtu,
                  largestCheckedSegment(channel, interfaceName)));
    }
  }
}
