package org.evencast.common.metrics;

/** An entry in a daemon's catalogue of counters. Its lower-cased name is the metric's name. */
public interface CounterKind {
  /** One sentence for the metric's help text and the reference. */
  String help();
}
