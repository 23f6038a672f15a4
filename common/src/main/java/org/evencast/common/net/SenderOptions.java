package org.evencast.common.net;

/**
 * How multicast leaves the host.
 *
 * @param interfaceName the interface, whose address becomes the source of the packets
 * @param port the source port, on which unicast replies arrive; 0 for any
 * @param ttl the hop limit, from 0 (this host only) to 255
 * @param dscp the class of service, from 0 to 63
 * @param offload whether to hand the kernel runs of packets in one piece, where it can cut them up
 */
public record SenderOptions(String interfaceName, int port, int ttl, int dscp, boolean offload) {
  public SenderOptions {
    if (port < 0 || port > 0xffff || ttl < 0 || ttl > 255 || dscp < 0 || dscp > 63) {
      throw new IllegalArgumentException(
          "port %d, ttl %d or dscp %d is out of range".formatted(port, ttl, dscp));
    }
  }
}
