package org.evencast.server.adapt;

/**
 * Where a sender stood when it sent a heartbeat.
 *
 * @param packets what the heartbeat's stream had sent
 * @param linkBytes what all channels had sent
 * @param busy whether the stream had files or repairs to send
 */
public record Beat(long clockUs, long packets, long linkBytes, boolean busy) {}
