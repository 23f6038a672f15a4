package org.evencast.bench.peers;

import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;

/** One comparison: the work, the network, what is measured, and the lead that Evencast needs. */
@SuppressWarnings("ImmutableEnumChecker") // Its fields are records of one number.
enum Row {
  // Measure, total MB, most kB a file, Mb/s (0: flat out), receivers, loss, offload, lead.
  ONE_FILE(Measure.THROUGHPUT, 1_000, 1_000_000_000, 0, 1, 0, true, 1),
  BULK(Measure.THROUGHPUT, 2_000, 100_000, 0, 1, 0, true, 3),
  BULK_NO_OFFLOAD(Measure.THROUGHPUT, 2_000, 100_000, 0, 1, 0, false, 1.4),
  CPU(Measure.CPU, 200, 100_000, 300, 1, 0, true, 1),
  SMALL(Measure.FILES, 40, 2, 0, 1, 0, true, 1.5),
  SMALL_LOSSY(Measure.FILES, 40, 2, 0, 1, 0.01, false, 1.5),
  THIRTY(Measure.TIME, 10, 100_000, 20, 30, 0.01, false, 1),
  /** Nearer to what two cores can carry. */
  THIRTY_SLOW(Measure.TIME, 3, 100_000, 3, 30, 0.01, false, 1),
  FOUR(Measure.TIME, 40, 100_000, 100, 4, 0.05, false, 1),
  BUCKET_120(Measure.BUCKET, 50, 100_000, 120, 1, 0, false, 4),
  BUCKET_300(Measure.BUCKET, 100, 100_000, 300, 1, 0, false, 4);

  final Measure measure;
  final ByteSize size;
  final Rate rate;
  final int receivers;
  final double loss;
  final boolean offload;
  final double lead;
  private final long fileBytes;

  Row(
      Measure measure,
      long megabytes,
      long fileKilobytes,
      long megabits,
      int receivers,
      double loss,
      boolean offload,
      double lead) {
    this.measure = measure;
    this.size = new ByteSize(megabytes * 1_000_000);
    this.fileBytes = fileKilobytes * 1_000;
    this.rate = new Rate(megabits * 1_000_000);
    this.receivers = receivers;
    this.loss = loss;
    this.offload = offload;
    this.lead = lead;
  }

  /** Each round has names of its own, and so content of its own. */
  List<WorkloadFile> files(ByteSize total, int round) {
    long each = Math.max(1, Math.min(fileBytes, total.bytes()));
    return LongStream.range(0, Math.max(1, total.bytes() / each))
        .mapToObj(i -> new WorkloadFile("round" + round + "-" + i, each))
        .toList();
  }

  String describe(ByteSize total) {
    List<WorkloadFile> files = files(total, 0);
    return "%d x %s to %d, %s, %s loss, offload %s"
        .formatted(
            files.size(),
            new ByteSize(files.get(0).size()),
            receivers,
            rate.equals(Rate.ZERO) ? "flat out" : rate,
            Math.round(loss * 100) + "%",
            offload ? "on" : "off");
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
