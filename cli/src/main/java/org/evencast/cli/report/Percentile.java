package org.evencast.cli.report;

/** The latencies that a report states. */
enum Percentile {
  P50("p50", 0.5),
  P90("p90", 0.9),
  P99("p99", 0.99),
  MAX("max", 1);

  final String label;
  final double share;

  Percentile(String label, double share) {
    this.label = label;
    this.share = share;
  }
}
