package org.evencast.server.core;

import java.util.BitSet;

/**
 * The repairs of one block, or of an INFO: those that are owed, and those sent so lately that a
 * NACK may have crossed them.
 */
final class BlockRepair {
  /** The block number that stands for an object's INFO. */
  static final int INFO = -1;

  private static final int ROUNDS = 4;
  private static final long UNSENT = Long.MAX_VALUE;

  /**
   * One repair.
   *
   * @param useful how many of its symbols help any station, whatever it lacks
   * @param named the other symbols, which were asked for by id
   */
  record Round(int useful, BitSet named, long sentUs) {}

  enum Place {
    NONE,
    /** Waits for a moment when the link is idle: only limited stations want it. */
    SPARE,
    NORMAL
  }

  final RepairableObject known;
  final int block;
  Place place = Place.NONE;
  long queuedNs;

  /** Fresh parity symbols owed, or copies of the INFO. */
  int fresh;

  /** Symbols owed by id. */
  BitSet named = new BitSet();

  /** What was asked for by the stations that are owed fresh parity, in case that runs out. */
  final BitSet replacedByFresh = new BitSet();

  /** What the owed repair has been charged for. */
  int charged;

  private final Round[] rounds = new Round[ROUNDS];
  private int roundCount;

  BlockRepair(RepairableObject known, int block) {
    this.known = known;
    this.block = block;
  }

  int blockLength() {
    return block == INFO ? 1 : known.object.layout().blockLength(block);
  }

  int freshLeft() {
    return block == INFO
        ? Integer.MAX_VALUE
        : known.object.layout().maxParity() - known.freshParity(block);
  }

  /**
   * How many more symbols a station needs than are already on their way to it. Removes from {@code
   * asked} those that are. {@code seenUs} is how far it had heard the channel when it asked.
   */
  int shortfall(BitSet asked, long seenUs) {
    int deficit = Math.min(asked.cardinality(), blockLength());
    int before = asked.cardinality();
    int coming = useful();
    asked.andNot(named);
    for (int i = 0; i < Math.min(ROUNDS, roundCount); i++) {
      if (rounds[i].sentUs > seenUs) {
        coming += rounds[i].useful;
        asked.andNot(rounds[i].named);
      }
    }
    return deficit - coming - (before - asked.cardinality());
  }

  /** A pass may have sent the parity that was promised, so that it is fresh no more. */
  void fallBackIfParityIsGone() {
    if (fresh > freshLeft()) {
      fresh = freshLeft();
      named.or(replacedByFresh);
    }
  }

  /** Turns what is owed into a round, whose index {@link #sent} takes. */
  int beginRound() {
    rounds[roundCount % ROUNDS] = new Round(useful(), named, UNSENT);
    fresh = 0;
    charged = 0;
    replacedByFresh.clear();
    named = new BitSet();
    place = Place.NONE;
    return roundCount++;
  }

  void sent(int round, long clockUs) {
    if (roundCount - round <= ROUNDS) {
      Round unsent = rounds[round % ROUNDS];
      rounds[round % ROUNDS] = new Round(unsent.useful, unsent.named, clockUs);
    }
  }

  /**
   * How many of the owed symbols help any station: the fresh parity, and the source if all of it is
   * owed.
   */
  private int useful() {
    return named.nextClearBit(0) >= blockLength() ? blockLength() + fresh : fresh;
  }
}
