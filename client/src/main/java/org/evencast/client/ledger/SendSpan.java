package org.evencast.client.ledger;

/**
 * When the first and the last file of a row were sent, in milliseconds since 1970 by the server's
 * clock.
 *
 * @param estimated false if this is the file's own queue time
 */
public record SendSpan(long firstMs, long lastMs, boolean estimated) {
  /** The times may come in either order, as they do if the server's clock was set back. */
  static SendSpan estimate(long oneMs, long otherMs) {
    return new SendSpan(Math.min(oneMs, otherMs), Math.max(oneMs, otherMs), true);
  }
}
