package org.evencast.server.core;

import java.util.HashMap;
import java.util.Map;
import org.evencast.common.util.BufferPool;
import org.evencast.common.util.Buffers;
import org.evencast.common.util.TokenBucket;
import org.evencast.wire.Layout;
import org.evencast.wire.PacketWriter;

/**
 * What the channels of a link draw on together. A bucket allows a packet while it is not in debt.
 */
final class LinkBudget {
  /** Heartbeats and announcements; only many channels on a slow link come near it. */
  private static final double CONTROL_SHARE = 0.1;

  /**
   * Some thousand heartbeats, which the channels share. Each costs both ends far more than data.
   */
  private static final double MOST_CONTROL_BYTES_PER_SECOND = 250_000;

  private static final double LIST_SHARE = 0.01;

  /** Beyond this, a lane or repair queue reads only the one block that it needs next. */
  private static final long READ_AHEAD_BYTES = 32 << 20;

  /** Objects that stay known after their pass; others are recalled when asked for. */
  private static final int KNOWN_OBJECTS = 8192;

  final byte[] packet = new byte[PacketWriter.MAX_PACKET];
  final TokenBucket repair;
  final TokenBucket control;
  final TokenBucket lists;
  final Map<String, Long> stationCaps = new HashMap<>();
  final Runnable wake;
  LinkSettings link;

  /** What the link may send now: all that its settings allow, unless it adapts. */
  double bytesPerSecond;

  /** How much longer than a local disk the store takes to number an object, or to read a block. */
  double storeDelaySeconds;

  long sentBytes;
  boolean hasNewReadings;
  int channels;
  int carousels;
  long wallOffsetMs;

  private final Buffers buffers;
  private final long originNs;
  private long readAheadBytes;

  LinkBudget(LinkSettings link, Buffers buffers, Runnable wake, long nowNs) {
    this.link = link;
    this.buffers = buffers;
    this.wake = wake;
    originNs = nowNs;
    repair = new TokenBucket(0, 0, nowNs);
    control = new TokenBucket(0, 0, nowNs);
    lists = new TokenBucket(0, 0, nowNs);
  }

  void setRate(double rate, long nowNs) {
    bytesPerSecond = rate;
    repair.resize(rate * link.repairShare(), rate * link.repairShare() * 0.02, nowNs);
    double controlRate = Math.min(rate * CONTROL_SHARE, MOST_CONTROL_BYTES_PER_SECOND);
    control.resize(controlRate, controlRate * 0.1, nowNs);
    lists.resize(rate * LIST_SHARE, rate * LIST_SHARE * 0.1, nowNs);
  }

  /** The clock that heartbeats carry. It starts above 0, which in an echo means "none". */
  long clockUs(long nowNs) {
    return (nowNs - originNs) / 1000 + 1_000_000;
  }

  /** The time of day, or 0 if the driver has not told it. */
  long wallMs(long nowNs) {
    return wallOffsetMs == 0 ? 0 : Math.max(0, wallOffsetMs + clockUs(nowNs) / 1000);
  }

  int knownObjectsPerChannel() {
    return Math.max(512, KNOWN_OBJECTS / Math.max(1, channels));
  }

  boolean mayReadAhead() {
    return readAheadBytes < READ_AHEAD_BYTES;
  }

  byte[] takeBuffer(Layout layout, int block, int parity) {
    int size = (layout.blockLength(block) + parity) * layout.segmentSize();
    readAheadBytes += BufferPool.capacityFor(size);
    return buffers.take(size);
  }

  /** The block has left the read-ahead, to be sent or dropped. */
  void taken(BlockRead read) {
    int size = (read.blockLength + read.parity) * read.object().layout().segmentSize();
    readAheadBytes -= BufferPool.capacityFor(size);
  }

  /** A buffer that a worker still holds is left to the collector. */
  void giveBuffer(BlockRead read) {
    if (read.state != BlockRead.State.READING) {
      buffers.give(read.buffer());
    }
  }
}
