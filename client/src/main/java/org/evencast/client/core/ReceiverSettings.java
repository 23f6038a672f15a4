package org.evencast.client.core;

/**
 * What all of a client's channels share.
 *
 * @param stationId random, kept across restarts; neither 0 nor all ones
 * @param nack whether the station may send anything
 * @param trusting whether statements are verified against trusted keys
 * @param maxIncomplete the limit for objects between their first packet and their publication
 * @param maxStagingBytes the limit for what those objects may take on disk
 * @param maxMemoryBytes the limit for blocks that are being filled or wait for a worker
 */
public record ReceiverSettings(
    int stationId,
    String stationName,
    boolean nack,
    boolean trusting,
    int maxIncomplete,
    long maxStagingBytes,
    long maxMemoryBytes) {}
