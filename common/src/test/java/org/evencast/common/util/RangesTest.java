package org.evencast.common.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class RangesTest {
  @Property(tries = 50, seed = "1")
  void agreesWithABitSet(@ForAll long seed) {
    Random random = new Random(seed);
    Ranges ranges = new Ranges();
    BitSet model = new BitSet();
    for (int step = 0; step < 200; step++) {
      int from = random.nextInt(100);
      int to = from + random.nextInt(12);
      boolean add = random.nextBoolean();
      if (add) {
        ranges.add(from, to);
      } else {
        ranges.remove(from, to);
      }
      model.set(from, to, add);

      int probe = random.nextInt(120);
      int next = model.nextSetBit(probe);
      assertThat(ranges.next(probe)).isEqualTo(next < 0 ? Ranges.NONE : next);
      assertThat(ranges.nextAbsent(probe)).isEqualTo(model.nextClearBit(probe));
      assertThat(ranges.count()).isEqualTo(model.cardinality());
    }
  }
}
