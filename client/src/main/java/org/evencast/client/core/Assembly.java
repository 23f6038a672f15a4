package org.evencast.client.core;

import io.netty.util.collection.IntObjectHashMap;
import io.netty.util.collection.IntObjectMap;
import java.util.BitSet;
import java.util.List;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Description;
import org.evencast.wire.Layout;
import org.evencast.wire.Packet;
import org.jspecify.annotations.Nullable;

/** One object between its first packet and its publication. */
final class Assembly {
  enum Outcome {
    USED,
    UNNEEDED,
    NO_MEMORY
  }

  private enum Phase {
    /** Its INFO has not come, or is still being verified. */
    UNDESCRIBED,
    DESCRIBED,
    /** It is with the driver, to be verified and published. */
    FINISHING
  }

  final Assemblies owner;
  final long number;
  final Layout layout;

  /** The blocks that have been handed to the sink with enough symbols. */
  final Ranges whole;

  final long begunNs;

  private final ObjectSink sink;
  private final StagingLimits staging;
  private final BlockMemory memory;
  private final IntObjectMap<Block> filling = new IntObjectHashMap<>(2);
  private final IntObjectMap<BitSet> parked = new IntObjectHashMap<>(2);
  private @Nullable Block latest;
  private long parkedBytes;

  /** What a compressed object will expand to. It is charged to staging once it is known. */
  private long expandedBytes;

  private Phase phase;
  private long progressNs;
  private long symbols;
  private long contradictions;

  Assembly(
      Assemblies owner,
      Resume.Partial from,
      ObjectSink sink,
      ReceiverResources resources,
      long nowNs) {
    this.owner = owner;
    this.sink = sink;
    number = from.object();
    layout = from.layout();
    whole = from.blocks().copy();
    phase = from.description() == null ? Phase.UNDESCRIBED : Phase.DESCRIBED;
    begunNs = nowNs;
    progressNs = nowNs;
    staging = resources.staging();
    memory = resources.memory();
    symbols = whole.count() * layout.blockLength(layout.blocks());
    from.parked()
        .forEach(
            (block, ids) -> {
              int length = layout.blockLength(block);
              if (!whole.contains(block) && ids.cardinality() < length) {
                parked.put(block, (BitSet) ids.clone());
                parkedBytes += (long) ids.get(length, 256).cardinality() * layout.segmentSize();
              }
            });
    expandedBytes = from.description() == null ? 0 : from.description().expandedSize();
    staging.charge(1, layout.size() + expandedBytes + parkedBytes, parked.size());
    staging.setEvictable(this, true);
  }

  /** Takes a DATA packet that fits the layout. */
  Outcome add(Packet packet, long nowNs) {
    int index = (int) packet.block();
    Block block = latest != null && latest.index() == index ? latest : filling.get(index);
    if (block == null) {
      BitSet stored = parked.get(index);
      if (whole.contains(index) || (stored != null && stored.get(packet.symbol()))) {
        return Outcome.UNNEEDED;
      }
      if (!memory.hasRoom(layout.blockLength(index) * layout.segmentSize())) {
        return Outcome.NO_MEMORY;
      }
      block = new Block(this, index, stored == null ? new BitSet(256) : unpark(index), memory);
      filling.put(index, block);
      memory.began(block);
    } else if (block.all.get(packet.symbol())) {
      return Outcome.UNNEEDED;
    }
    latest = block;
    block.put(packet, nowNs);
    progressNs = nowNs;
    symbols++;
    if (block.isDecodable()) {
      whole.add(index);
      detach(block);
      sink.write(block);
    }
    return Outcome.USED;
  }

  /**
   * Counts a packet that does not fit the layout. If the packet that began the object was the false
   * one, the true ones soon outvote it.
   *
   * @return whether the layout is outvoted
   */
  boolean contradict() {
    return ++contradictions > symbols && !isFinishing();
  }

  void describe(Description description, byte[] info) {
    phase = Phase.DESCRIBED;
    expandedBytes = description.expandedSize();
    staging.charge(0, expandedBytes, 0);
    sink.describe(description, info);
    finishIfComplete();
  }

  void finishIfComplete() {
    if (phase == Phase.DESCRIBED && latest == null && whole.covers(0, layout.blocks())) {
      phase = Phase.FINISHING;
      staging.setEvictable(this, false);
      sink.finish();
    }
  }

  boolean isDescribed() {
    return phase != Phase.UNDESCRIBED;
  }

  boolean isFinishing() {
    return phase == Phase.FINISHING;
  }

  /** The time since its last useful symbol. */
  long idleNs(long nowNs) {
    return nowNs - progressNs;
  }

  long receivedBytes() {
    return Math.min(layout.size(), symbols * layout.segmentSize());
  }

  /** The ids of the symbols that an incomplete block has, or null if it has none. */
  @Nullable BitSet symbolsOf(int index) {
    Block block = filling.get(index);
    return block != null ? block.all : parked.get(index);
  }

  /** Moves a block's symbols to disk; where staging has no room for them, they are forgotten. */
  void park(Block block) {
    detach(block);
    BitSet stored = (BitSet) block.all.clone();
    if (staging.mayPark(block.parityBytes())) {
      parkedBytes += block.parityBytes();
      staging.charge(0, block.parityBytes(), 0);
      sink.write(block);
    } else {
      stored.andNot(block.held());
      block.release();
    }
    if (!stored.isEmpty()) {
      parked.put(block.index(), stored);
      staging.charge(0, 0, 1);
    }
  }

  /** Lets go of the object, leaving what has arrived in staging. */
  void leave() {
    List.copyOf(filling.values()).forEach(this::park);
    sink.leave();
    free();
  }

  void discard() {
    for (Block block : List.copyOf(filling.values())) {
      detach(block);
      block.release();
    }
    sink.discard();
    free();
  }

  /** Gives its place in the limits back. */
  void free() {
    staging.setEvictable(this, false);
    staging.charge(-1, -layout.size() - expandedBytes - parkedBytes, -parked.size());
  }

  private BitSet unpark(int index) {
    staging.charge(0, 0, -1);
    return parked.remove(index);
  }

  private void detach(Block block) {
    filling.remove(block.index());
    memory.ended(block);
    latest = null;
  }
}
