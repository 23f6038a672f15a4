package org.evencast.server.queue;

import java.util.List;
import org.evencast.server.core.Lane;

/** Where an object waits for its number. The database holds the ordinals. */
public enum Line {
  SMALL(Lane.SMALL, 2),
  MEDIUM(Lane.MEDIUM, 2),
  LARGE(Lane.LARGE, 2),

  /**
   * The bundles that name expired and withdrawn files. They are served first, and never expire
   * themselves.
   */
  EXPIRED_NAMES(Lane.SMALL, 0),

  // What an operator has put in front.
  EXPEDITED_SMALL(Lane.SMALL, 1),
  EXPEDITED_MEDIUM(Lane.MEDIUM, 1),
  EXPEDITED_LARGE(Lane.LARGE, 1);

  /** Those whose objects have content, and may expire. */
  static final List<Line> OF_FILES =
      List.of(SMALL, MEDIUM, LARGE, EXPEDITED_SMALL, EXPEDITED_MEDIUM, EXPEDITED_LARGE);

  final Lane lane;

  /** Of the lines that feed a lane, one with a lower rank is emptied first. */
  final int rank;

  Line(Lane lane, int rank) {
    this.lane = lane;
    this.rank = rank;
  }

  public static Line of(long size) {
    return switch (Lane.of(size)) {
      case LARGE -> LARGE;
      case MEDIUM -> MEDIUM;
      default -> SMALL;
    };
  }

  public static Line expedited(long size) {
    return switch (Lane.of(size)) {
      case LARGE -> EXPEDITED_LARGE;
      case MEDIUM -> EXPEDITED_MEDIUM;
      default -> EXPEDITED_SMALL;
    };
  }
}
