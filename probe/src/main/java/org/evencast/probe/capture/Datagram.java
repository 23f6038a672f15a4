package org.evencast.probe.capture;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;

/**
 * A captured UDP datagram.
 *
 * @param timeNs since 1970
 * @param frameBytes its size on Ethernet, with the 14-byte header, whatever the capture's link type
 * @param payload as much as was captured; valid only until the reader's listener returns
 */
public record Datagram(
    long timeNs,
    int frameBytes,
    InetSocketAddress source,
    InetSocketAddress destination,
    int ttl,
    int dscp,
    ByteBuffer payload) {}
