package org.evencast.client.core;

import io.netty.util.collection.IntObjectHashMap;
import io.netty.util.collection.IntObjectMap;
import java.util.BitSet;
import java.util.List;
import org.evencast.common.util.Ranges;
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

  final Assemblies owner;
  final long number;
  final Layout layout;
  final ObjectSink sink;
  final Ranges whole;
  final long begunNs;
  boolean described;

  /** Whether it is with the driver, to be verified and published. */
  boolean finishing;

  long progressNs;
  long symbols;
  long contradictions;

  private final StagingLimits room;
  private final BlockMemory memory;
  private final IntObjectMap<Block> filling = new IntObjectHashMap<>(2);
  private final IntObjectMap<BitSet> parked = new IntObjectHashMap<>(2);
  private @Nullable Block latest;
  private long parkedBytes;

  Assembly(
      Assemblies owner,
      Resume.Partial from,
      ObjectSink sink,
      ReceiverResources commons,
      long nowNs) {
    this.owner = owner;
    this.sink = sink;
    number = from.object();
    layout = from.layout();
    whole = from.blocks().copy();
    described = from.description() != null;
    begunNs = nowNs;
    progressNs = nowNs;
    room = commons.room();
    memory = commons.memory();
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
    room.charge(1, layout.size() + parkedBytes, parked.size());
    room.setEvictable(this, true);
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
    block.put(packet);
    block.touchedNs = nowNs;
    progressNs = nowNs;
    symbols++;
    if (block.isDecodable()) {
      whole.add(index);
      detach(block);
      sink.write(block);
    }
    return Outcome.USED;
  }

  boolean isComplete() {
    return described && latest == null && whole.covers(0, layout.blocks());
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
    if (room.mayPark(block.parityBytes())) {
      parkedBytes += block.parityBytes();
      room.charge(0, block.parityBytes(), 0);
      sink.write(block);
    } else {
      stored.andNot(block.held());
      block.release();
    }
    if (!stored.isEmpty()) {
      parked.put(block.index(), stored);
      room.charge(0, 0, 1);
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

  void finish() {
    finishing = true;
    room.setEvictable(this, false);
    sink.finish();
  }

  void free() {
    room.setEvictable(this, false);
    room.charge(-1, -layout.size() - parkedBytes, -parked.size());
  }

  private BitSet unpark(int index) {
    room.charge(0, 0, -1);
    return parked.remove(index);
  }

  private void detach(Block block) {
    filling.remove(block.index());
    memory.ended(block);
    latest = null;
  }
}
