package org.evencast.bench.peers;

import org.evencast.common.units.Rate;

/** The figure by which a row is judged. */
enum Measure {
  THROUGHPUT("Mb/s"),
  FILES("files/s"),
  TIME("s"),
  CPU("CPU s/GB"),
  BUCKET("bucket kB");

  final String unit;

  Measure(String unit) {
    this.unit = unit;
  }

  boolean isTimed() {
    return this != CPU && this != BUCKET;
  }

  double of(Transfer transfer, double seconds, Rate rate) {
    return switch (this) {
      case THROUGHPUT -> transfer.bytes() * 8e-6 / seconds;
      case FILES -> transfer.files() / seconds;
      case TIME -> seconds;
      case CPU -> transfer.cpuSeconds() * 1e9 / transfer.bytes();
      case BUCKET -> transfer.flow().bucketNeeded(new Rate(rate.bitsPerSecond() * 11 / 10)) / 1e3;
    };
  }

  /** A figure turned so that more is better. */
  double merit(double figure) {
    return lead(figure, 1);
  }

  double figureOf(double merit) {
    return merit(merit); // Turning a figure twice gives it back.
  }

  /** How many times better the first figure is than the second. */
  double lead(double ours, double theirs) {
    return this == THROUGHPUT || this == FILES ? ours / theirs : theirs / ours;
  }
}
