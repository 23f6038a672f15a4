package org.evencast.client.core;

import org.evencast.wire.Status;
import org.jspecify.annotations.Nullable;

/**
 * How a station has met a stream.
 *
 * @param status the first that was heard; null from a stock NORM sender
 * @param horizon of the heartbeat that brought it, which may have been ahead of the status
 * @param witnessed whether the station was following the channel when this run of the server began,
 *     and heard it begin
 */
public record Encounter(@Nullable Status status, long horizon, boolean witnessed) {
  public static final Encounter WITHOUT_STATUS = new Encounter(null, 0, false);
}
