package org.evencast.bench.peers;

import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;

/** One comparison: the work, the network, and what is measured. {@link RowTargets} judges it. */
@SuppressWarnings("ImmutableEnumChecker") // Its fields are records of one number.
enum Row {
  // Measure, total MB, most kB a file, Mb/s (0: flat out), receivers, loss, offload.
  ONE_FILE(Measure.THROUGHPUT, 1_000, 1_000_000_000, 0, 1, 0, true),
  BULK(Measure.THROUGHPUT, 2_000, 100_000, 0, 1, 0, true),
  BULK_NO_OFFLOAD(Measure.THROUGHPUT, 2_000, 100_000, 0, 1, 0, false),
  CPU(Measure.CPU, 200, 100_000, 300, 1, 0, true),
  SMALL(Measure.FILES, 40, 2, 0, 1, 0, true),
  SMALL_LOSSY(Measure.FILES, 40, 2, 0, 1, 0.01, false),
  /** On a real disk. The peers flush nothing, so only release 1 does the same work. */
  SMALL_DISK(Measure.FILES, 40, 2, 0, 1, 0, true),
  FOUR(Measure.TIME, 40, 100_000, 100, 4, 0.05, false),
  BUCKET_120(Measure.BUCKET, 50, 100_000, 120, 1, 0, false),
  BUCKET_300(Measure.BUCKET, 100, 100_000, 300, 1, 0, false);

  /** UFTP has a handshake for each file. A sample shows its pace, and keeps the row short. */
  private static final int MOST_FILES_FOR_UFTP = 2_000;

  final Measure measure;
  final ByteSize size;
  final Rate rate;
  final int receivers;
  final double loss;
  final boolean offload;
  private final long fileBytes;

  Row(
      Measure measure,
      long megabytes,
      long fileKilobytes,
      long megabits,
      int receivers,
      double loss,
      boolean offload) {
    this.measure = measure;
    this.size = new ByteSize(megabytes * 1_000_000);
    this.fileBytes = fileKilobytes * 1_000;
    this.rate = new Rate(megabits * 1_000_000);
    this.receivers = receivers;
    this.loss = loss;
    this.offload = offload;
  }

  List<Program> programs() {
    return Stream.of(Program.values())
        .filter(
            program ->
                switch (program) {
                  case EVENCAST -> true;
                  case EVENCAST_BURST -> this == CPU;
                  case RELEASE_1 -> this == SMALL_DISK;
                  case UFTP, UDPCAST, LIBNORM -> this != SMALL_DISK;
                  case FLOOR -> measure == Measure.THROUGHPUT;
                })
        .toList();
  }

  boolean isFlatOut() {
    return rate.equals(Rate.ZERO);
  }

  /** Each run has names of its own, and so content of its own. */
  List<WorkloadFile> files(Program program, ByteSize total, int run) {
    long each = Math.max(1, Math.min(fileBytes, total.bytes()));
    return LongStream.range(0, Math.max(1, total.bytes() / each))
        .limit(
            program == Program.UFTP && measure == Measure.FILES
                ? MOST_FILES_FOR_UFTP
                : Long.MAX_VALUE)
        .mapToObj(i -> new WorkloadFile("run" + run + "-" + i, each))
        .toList();
  }

  String describe(ByteSize total) {
    List<WorkloadFile> files = files(Program.EVENCAST, total, 0);
    return "%d x %s to %d, %s, %s loss, offload %s"
        .formatted(
            files.size(),
            new ByteSize(files.get(0).size()),
            receivers,
            isFlatOut() ? "flat out" : rate,
            Math.round(loss * 100) + "%",
            offload ? "on" : "off");
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
