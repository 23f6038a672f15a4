package org.evencast.bench.histories;

import java.util.List;

/**
 * How histories are to differ from those that their seeds give.
 *
 * @param faults the only kinds to occur; empty to leave that to the seed
 * @param flush the one at which power cuts are aimed
 * @param leftOut whether that flush is left out; false for the control
 * @param cluster whether the server has several nodes
 */
record Experiment(List<Fault> faults, String flush, boolean leftOut, boolean cluster) {
  /** With a lone server. */
  Experiment(List<Fault> faults, String flush, boolean leftOut) {
    this(faults, flush, leftOut, false);
  }

  static final Experiment NONE = new Experiment(List.of(), "", false);
}
