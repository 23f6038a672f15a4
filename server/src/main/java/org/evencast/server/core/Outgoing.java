package org.evencast.server.core;

import org.evencast.wire.Layout;

/**
 * An object that is bound to its number for good.
 *
 * @param info its encoded description, signed if the server has a key
 * @param stored the driver's name for its content, which the core only hands back
 */
@SuppressWarnings("ArrayRecordComponent") // Sent as it is, and never compared.
public record Outgoing(long number, Layout layout, byte[] info, long stored) {}
