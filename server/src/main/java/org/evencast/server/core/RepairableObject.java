package org.evencast.server.core;

import java.util.Arrays;

/** An object that can be repaired without asking the driver, and how far its parity is used up. */
final class RepairableObject {
  final Outgoing object;

  /** How many leading blocks have been sent in full, and may therefore be repaired. */
  int blocksSent;

  boolean inFirstPass;

  private final int firstTracked;
  private byte[] usedParity = new byte[0];

  /** Of the blocks before {@code firstTracked} it is not known what parity has been sent. */
  RepairableObject(Outgoing object, int firstTracked) {
    this.object = object;
    this.firstTracked = firstTracked;
    blocksSent = firstTracked;
  }

  /** The first parity index of a block that nobody has seen; the limit where that is unknown. */
  int freshParity(int block) {
    if (block < firstTracked) {
      return object.layout().maxParity();
    }
    return block - firstTracked < usedParity.length ? usedParity[block - firstTracked] & 0xff : 0;
  }

  void useParityUpTo(int block, int end) {
    if (end > freshParity(block)) {
      int index = block - firstTracked;
      if (index >= usedParity.length) {
        usedParity = Arrays.copyOf(usedParity, Math.min(object.layout().blocks(), 2 * index + 1));
      }
      usedParity[index] = (byte) end;
    }
  }
}
