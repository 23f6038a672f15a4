package org.evencast.server.adapt;

import org.evencast.wire.PathReading;

/** The time between two heartbeats: what was sent, and what one station made of it. */
record Sample(Beat from, Beat to, PathReading first, PathReading last) {
  double seconds() {
    return (to.clockUs() - from.clockUs()) / 1e6;
  }

  /** The link's rate, in bytes a second, like every rate here. */
  double sentRate() {
    return (to.linkBytes() - from.linkBytes()) / seconds();
  }

  long packets() {
    return to.packets() - from.packets();
  }

  long lost() {
    return Math.max(0, packets() - (last.packets() - first.packets()));
  }

  double loss() {
    return (double) lost() / packets();
  }

  /**
   * The rate that came through. A station hears only its channels, so this is the link's rate, less
   * the share that the station lost, spread over the time that the rest took to arrive.
   */
  double arrivedRate() {
    double delayed = ((double) last.transitUs() - first.transitUs()) / 1e6;
    return sentRate() * (1 - loss()) * seconds() / Math.max(seconds() / 4, seconds() + delayed);
  }

  /** This and the one before it, as one. */
  Sample after(Sample earlier) {
    return new Sample(earlier.from, to, earlier.first, last);
  }
}
