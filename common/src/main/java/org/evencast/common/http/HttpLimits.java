package org.evencast.common.http;

import org.evencast.common.units.Rate;

/**
 * What a server allows all of its peers together.
 *
 * @param rate for the bodies of its replies
 */
public record HttpLimits(int connections, Overflow overflow, Rate rate) {
  /** What happens when one connection too many arrives. */
  public enum Overflow {
    /** The oldest is closed, so that nobody can shut out a health check. */
    CLOSE_OLDEST,
    /** One that has been idle for a second is closed. If there is none, the new one gets a 503. */
    TURN_AWAY
  }
}
