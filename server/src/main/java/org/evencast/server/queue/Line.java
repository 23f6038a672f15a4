package org.evencast.server.queue;

import org.evencast.server.core.Lane;

/** Where an object waits for its number. The database holds the ordinals. */
public enum Line {
  SMALL(Lane.SMALL),
  MEDIUM(Lane.MEDIUM),
  LARGE(Lane.LARGE),
  /** The bundles that name expired files. They are served first, and never expire themselves. */
  EXPIRED_NAMES(Lane.SMALL);

  final Lane lane;

  Line(Lane lane) {
    this.lane = lane;
  }

  public static Line of(long size) {
    return switch (Lane.of(size)) {
      case LARGE -> LARGE;
      case MEDIUM -> MEDIUM;
      default -> SMALL;
    };
  }
}
