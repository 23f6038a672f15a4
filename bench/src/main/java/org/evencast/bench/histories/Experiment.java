package org.evencast.bench.histories;

import java.util.List;

/**
 * How histories are to differ from those that their seeds give.
 *
 * @param faults the only kinds to occur; empty to leave that to the seed
 * @param flush the one at which power cuts are aimed
 * @param leftOut whether that flush is left out; false for the control
 */
record Experiment(List<Fault> faults, String flush, boolean leftOut) {
  static final Experiment NONE = new Experiment(List.of(), "", false);
}
