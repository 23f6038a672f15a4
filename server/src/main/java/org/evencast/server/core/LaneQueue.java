package org.evencast.server.core;

import java.util.ArrayDeque;
import org.evencast.wire.Layout;
import org.jspecify.annotations.Nullable;

/** One lane's passes, with their next blocks read ahead. */
final class LaneQueue {
  private static final int MAX_PASSES = 64;

  /** Covers the time that the driver takes to number an object, and a worker to read a block. */
  private static final double ADMIT_AHEAD_SECONDS = 0.05;

  private static final double READ_AHEAD_SECONDS = 0.06;

  /**
   * Reading goes on only when the window is this empty, so that several blocks are read at once.
   */
  private static final double REFILL_SHARE = 2.0 / 3;

  private static final long MIN_AHEAD_BYTES = 64 << 10;
  private static final long MAX_READ_AHEAD_BYTES = 8 << 20;

  /** The bytes that this lane has had, for taking turns. */
  long turnBytes;

  private final ArrayDeque<PassState> unopened = new ArrayDeque<>();
  private final ArrayDeque<PassState> unread = new ArrayDeque<>();
  private final ArrayDeque<BlockRead> reads = new ArrayDeque<>();
  private final ChannelPort port;
  private final LinkBudget budget;
  private final ParityPolicy policy;
  private final Runnable onRead;
  private long unopenedBytes;
  private long readBytes;

  LaneQueue(ChannelPort port, LinkBudget budget, ParityPolicy policy, Runnable onRead) {
    this.port = port;
    this.budget = budget;
    this.policy = policy;
    this.onRead = onRead;
  }

  long room(double bytesPerSecond) {
    long window =
        Math.max(
            MIN_AHEAD_BYTES,
            (long) (bytesPerSecond * (ADMIT_AHEAD_SECONDS + 2 * budget.storeDelaySeconds)));
    return unopened.size() >= MAX_PASSES ? 0 : window - unopenedBytes;
  }

  void add(PassState state) {
    Layout layout = state.pass.object().layout();
    unopened.add(state);
    if (state.nextRead < state.blocks) {
      unread.add(state);
      unopenedBytes += layout.size() - layout.blockOffset(state.nextRead);
    }
  }

  @Nullable PassState head() {
    return unopened.peek();
  }

  /** The length of what can be opened now: the next block, or 0 for an INFO; -1 for nothing. */
  int openable() {
    PassState head = unopened.peek();
    BlockRead read = reads.peek();
    if (head == null || !head.begun) {
      return head == null ? -1 : 0;
    }
    return read == null || read.state == BlockRead.State.READING ? -1 : read.blockLength;
  }

  /** Begins the head's pass, or takes its next block; null stands for the INFO. */
  @Nullable BlockRead open() {
    PassState head = unopened.element();
    BlockRead read = null;
    if (head.begun) {
      read = reads.remove();
      budget.taken(read);
      readBytes -= read.length();
      unopenedBytes -= read.length();
      head.nextOpen++;
      if (read.state == BlockRead.State.FAILED && !head.broken) {
        cutShort(head);
      }
    }
    head.begun = true;
    if (head.isAllOpened() || (head.broken && head.nextOpen == head.nextRead)) {
      head.nextOpen = head.blocks;
      unopened.remove();
    }
    return read;
  }

  void readAhead(double bytesPerSecond) {
    double window =
        Math.min(
            MAX_READ_AHEAD_BYTES, bytesPerSecond * (READ_AHEAD_SECONDS + budget.storeDelaySeconds));
    if (readBytes > window * REFILL_SHARE) {
      return;
    }
    while (!unread.isEmpty()
        && (reads.isEmpty() || (readBytes < window && budget.mayReadAhead()))) {
      PassState state = unread.element();
      Layout layout = state.pass.object().layout();
      int block = state.nextRead++;
      if (state.nextRead == state.blocks) {
        unread.remove();
      }
      int parity = Math.min(layout.maxParity(), policy.unasked(layout.blockLength(block)));
      state.known.useParityUpTo(block, parity);
      byte[] buffer = budget.takeBuffer(layout, block, parity);
      BlockRead read = new BlockRead(state.pass.object(), block, 0, parity, buffer, onRead);
      reads.add(read);
      readBytes += read.length();
      port.read(read);
    }
  }

  void close() {
    reads.forEach(budget::taken);
  }

  private void cutShort(PassState state) {
    state.broken = true;
    if (unread.remove(state)) {
      Layout layout = state.pass.object().layout();
      unopenedBytes -= layout.size() - layout.blockOffset(state.nextRead);
    }
  }
}
