package org.evencast.client.core;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.evencast.common.util.Buffers;
import org.evencast.common.util.Ranges;
import org.evencast.fec.code.ReedSolomon;
import org.evencast.wire.Layout;
import org.evencast.wire.Packet;
import org.evencast.wire.PacketWriter;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireException;

/** Makes blocks as the packet loop hands them to staging, for tests outside this package. */
public final class Blocks {
  private static final Buffers DIRTY =
      new Buffers() {
        @Override
        public byte[] take(int size) {
          byte[] buffer = new byte[size];
          Arrays.fill(buffer, (byte) 0x5a);
          return buffer;
        }

        @Override
        public void give(byte[] buffer) {}
      };

  private Blocks() {}

  /**
   * A block that holds the {@code arrived} symbols.
   *
   * @param parked the ids of its symbols that are on disk
   */
  public static Block of(
      Layout layout, int index, byte[] content, BitSet parked, List<Integer> arrived)
      throws WireException {
    BlockMemory memory = new BlockMemory(DIRTY, Long.MAX_VALUE);
    ReceiverResources resources =
        new ReceiverResources(
            null, new StagingLimits(1, Long.MAX_VALUE), memory, null, null, null, null);
    Resume.Partial nothing = new Resume.Partial(0, layout, null, new Ranges(), Map.of());
    Assembly assembly = new Assembly(null, nothing, null, resources, 0);
    Block block = new Block(assembly, index, (BitSet) parked.clone(), memory);

    int length = layout.blockLength(index);
    int segment = layout.segmentSize();
    byte[] symbols = Arrays.copyOf(content, (length + layout.maxParity()) * segment);
    ReedSolomon.of(layout.maxBlockLength())
        .encode(symbols, 0, length, segment, 0, layout.maxParity(), symbols, length * segment);
    PacketWriter writer = new PacketWriter(new StreamId("dc", "news", 1));
    byte[] datagram = new byte[segment + 200];
    Packet packet = new Packet();
    for (int id : arrived) {
      packet.parse(
          datagram, 0, writer.data(datagram, 0, layout, index, id, symbols, id * segment, false));
      block.put(packet, 0);
    }
    return block;
  }
}
