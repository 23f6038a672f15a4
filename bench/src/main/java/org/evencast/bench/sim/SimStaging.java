package org.evencast.bench.sim;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.ObjIntConsumer;
import org.evencast.client.core.Block;
import org.evencast.client.core.ObjectSink;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Description;
import org.evencast.wire.Layout;

/** Stages one object in memory, and checks that the core hands over each block once, and right. */
final class SimStaging implements ObjectSink {
  private final long object;
  private final Layout layout;
  private final boolean payload;
  private final ObjIntConsumer<Runnable> later;
  private final Runnable onFinish;
  private final Ranges written = new Ranges();
  private final Map<Long, byte[]> parked = new HashMap<>();
  private boolean described;

  SimStaging(
      long object,
      Layout layout,
      boolean payload,
      ObjIntConsumer<Runnable> later,
      Runnable onFinish) {
    this.object = object;
    this.layout = layout;
    this.payload = payload;
    this.later = later;
    this.onFinish = onFinish;
  }

  @Override
  public void describe(Description description, byte[] info) {
    require(!described && description.position().object() == object, "a wrong description");
    described = true;
  }

  @Override
  public void write(Block block) {
    require(!written.contains(block.index()), "a block that was already written");
    if (block.isDecodable()) {
      written.add(block.index());
    }
    if (payload && block.isDecodable()) {
      verify(block);
    } else if (payload) {
      block.held().stream().forEach(symbol -> park(block, symbol));
    }
    later.accept(block::release, block.isDecodable() ? layout.blockBytes(block.index()) : 0);
  }

  @Override
  public void finish() {
    require(described && written.count() == layout.blocks(), "an end before it was whole");
    later.accept(onFinish, 0);
  }

  @Override
  public void discard() {}

  @Override
  public void leave() {}

  private void park(Block block, int symbol) {
    boolean source = symbol < block.length();
    int offset = source ? symbol * layout.segmentSize() : block.parityOffset(symbol);
    byte[] from = source ? block.source() : block.parity();
    parked.put(key(block, symbol), Arrays.copyOfRange(from, offset, offset + layout.segmentSize()));
  }

  private void verify(Block block) {
    block.<RuntimeException>decode(
        (symbol, target, offset) -> {
          byte[] stored = Objects.requireNonNull(parked.remove(key(block, symbol)));
          System.arraycopy(stored, 0, target, offset, stored.length);
        });
    long start = layout.blockOffset(block.index());
    int length = layout.blockBytes(block.index());
    for (int i = 0; i < length; i++) {
      require(block.source()[i] == Payload.at(object, start + i), "wrong bytes");
    }
  }

  private static long key(Block block, int symbol) {
    return (long) block.index() << 8 | symbol;
  }

  private void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new AssertionError("object " + object + " got " + otherwise);
    }
  }
}
