package org.evencast.bench.histories;

/**
 * An experiment on one flush, at which a history then aims its power cuts.
 *
 * @param leftOut false for the control, in which the flush is made
 */
record Omission(String flush, boolean leftOut) {
  static final Omission NONE = new Omission("", false);
}
