package org.evencast.client.core;

import org.evencast.wire.Status;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/**
 * One stream at one moment.
 *
 * @param silentNs the time since any packet
 * @param idleNs the time since a data packet, or since the stream was first heard
 * @param loss recent packet loss from 0 to 1, outages left out
 * @param pendingObjects numbered objects that are neither settled nor given up
 * @param stagedBytes the sizes of the objects being received, of which {@code receivedBytes} came
 * @param limited whether the server holds this station to its repair budget
 * @param serverWallMs the server's time of day now, by its last heartbeat; 0 if unknown
 */
public record StreamView(
    StreamId id,
    @Nullable Status status,
    long silentNs,
    long idleNs,
    boolean hasHadData,
    double loss,
    long pendingObjects,
    long stagedBytes,
    long receivedBytes,
    boolean limited,
    long serverWallMs) {
  /** Whether the server's operator has paused the channel. */
  public boolean isPaused() {
    return status != null && status.paused();
  }
}
