package org.evencast.common.net;

/**
 * How multicast leaves the host.
 *
 * @param interfaceName the interface, whose address becomes the source of the packets
 * @param ttl the hop limit, from 0 (this host only) to 255
 * @param dscp the class of service, from 0 to 63
 * @param offload whether to hand the kernel runs of packets in one piece, where it can cut them up
 */
public record SenderOptions(String interfaceName, int ttl, int dscp, boolean offload) {}
