package org.evencast.server.core;

import org.evencast.common.util.Ranges;

/** How far a pass has come. */
final class PassState {
  final Pass pass;
  final RepairableObject known;
  final int blocks;

  /** Blocks whose source and parity are out. Interleaved blocks may end out of order. */
  final Ranges sent;

  int nextRead;
  int nextOpen;

  /** Blocks, and the INFO, that are begun and not ended. */
  int flights;

  boolean begun;
  boolean broken;
  long reportedNs;

  PassState(Pass pass, RepairableObject known, long nowNs) {
    this.pass = pass;
    this.known = known;
    blocks = pass.object().layout().blocks();
    nextRead = Math.min(blocks, pass.firstBlock());
    nextOpen = nextRead;
    sent = Ranges.of(0, nextRead);
    reportedNs = nowNs;
  }

  int blocksSent() {
    return (int) sent.nextAbsent(0);
  }

  boolean isAllOpened() {
    return begun && nextOpen == blocks;
  }
}
