package org.evencast.server.core;

import java.net.InetSocketAddress;

/**
 * What a channel knows of one station, at one moment.
 *
 * @param loss its recent packet loss, from 0 to 1
 * @param complete objects that it has rebuilt; likewise those {@code pending} and {@code abandoned}
 * @param heldBytes what it has of the objects that it has begun; -1 if it does not say
 * @param repairBytes the repairs that were sent because this station asked first
 * @param limited whether it is held to its repair budget
 * @param active whether it still reports as often as it is asked to
 * @param entitled false once its key has been removed from a restricted channel
 * @param reports false for a stock NORM receiver, which only asks for repair
 */
public record StationView(
    int id,
    String name,
    InetSocketAddress address,
    long silentNs,
    double loss,
    long roundTripNs,
    long complete,
    long pending,
    long abandoned,
    long heldBytes,
    long repairBytes,
    boolean limited,
    boolean active,
    boolean entitled,
    boolean reports) {

  /** The same station, whose reports are refused from now on. */
  public StationView withoutEntitlement() {
    return new StationView(
        id,
        name,
        address,
        silentNs,
        0,
        roundTripNs,
        complete,
        0,
        abandoned,
        heldBytes,
        repairBytes,
        false,
        false,
        false,
        reports);
  }
}
