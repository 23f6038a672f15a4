package org.evencast.server.core;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * How one channel is sent.
 *
 * @param maxBitsPerSecond {@link Long#MAX_VALUE} for no cap but the link's
 * @param overheadBytes what each datagram grows by on the link: cipher, UDP, IP and Ethernet
 * @param checksums whether packets carry one
 * @param stock whether stock NORM receivers must be able to follow
 * @param settleNs how long after its start the channel sends only heartbeats
 * @param nackAddress where stations should send NACKs; null for where the data comes from
 */
public record ChannelSettings(
    int priority,
    long minBitsPerSecond,
    long maxBitsPerSecond,
    int overheadBytes,
    Protection protection,
    boolean checksums,
    boolean stock,
    long settleNs,
    @Nullable InetSocketAddress nackAddress,
    @Nullable String catchUpUrl) {}
