package org.evencast.client.core;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Description;
import org.evencast.wire.Layout;
import org.jspecify.annotations.Nullable;

/**
 * What a stream waits for when it is opened: the objects in {@code wanted}, and all from {@code
 * next} on. Those in {@code partials} are partly in staging.
 */
public record Resume(long next, Ranges wanted, List<Partial> partials) {
  /**
   * An object that is partly in staging.
   *
   * @param blocks those that are written whole
   * @param parked for other blocks, the ids of the symbols that are stored
   */
  public record Partial(
      long object,
      Layout layout,
      @Nullable Description description,
      Ranges blocks,
      Map<Integer, BitSet> parked) {}
}
