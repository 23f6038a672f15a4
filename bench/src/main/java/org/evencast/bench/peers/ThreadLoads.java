package org.evencast.bench.peers;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import org.evencast.bench.lab.JobThread;
import org.evencast.bench.report.Findings;
import org.evencast.bench.report.Samples;
import org.evencast.probe.report.Table;

/**
 * The CPU that each of Evencast's threads takes for a GB, and from it the rate that a host with a
 * core for each would reach: the rate at which the busiest fills its core.
 */
final class ThreadLoads {
  private static final double TARGET_GBPS = 10;
  private static final double LEAST_SHOWN_SECONDS = 0.005;

  /**
   * The threads of one name. Times are CPU seconds for a GB.
   *
   * @param overlap the share of its working time in which several of its threads had work
   */
  record Pool(String name, int threads, double all, double busiest, double overlap) {
    // Threads that only take turns seem to overlap for up to a quarter of the time, because one
    // that
    // hands work on may be pushed off its core before it can sleep.
    private static final double SIDE_BY_SIDE = 0.5;

    /** Threads that take turns are as one thread, however many cores there are. */
    double limitGbps() {
      return 8 / (overlap >= SIDE_BY_SIDE ? busiest : all);
    }
  }

  private final List<Pool> pools = new ArrayList<>();

  /** Takes medians over the runs. The overlaps are the server's and the station's. */
  ThreadLoads(List<Transfer> runs, List<Overlap> overlaps) {
    addPools(runs, 0, "server", overlaps.get(0));
    addPools(runs, 1, "station", overlaps.get(1));
    pools.sort(Comparator.comparingDouble(Pool::limitGbps));
  }

  Table table() {
    Table table =
        new Table(
            "threads",
            "count",
            "CPU s/GB",
            "the busiest",
            "% side by side",
            "fills a core at Gb/s");
    for (Pool pool : pools) {
      if (pool.all >= LEAST_SHOWN_SECONDS) {
        table.row(
            pool.name,
            pool.threads,
            pool.all,
            pool.busiest,
            pool.threads == 1 ? "-" : Math.round(100 * pool.overlap),
            pool.limitGbps());
      }
    }
    return table;
  }

  void judge(Row row, Findings findings) {
    Pool first = pools.get(0);
    findings.atLeast(
        row + ": Gb/s at which a thread fills a core (" + first.name + ")",
        first.limitGbps(),
        TARGET_GBPS);
  }

  private void addPools(List<Transfer> runs, int end, String role, Overlap overlap) {
    List<String> names =
        runs.stream()
            .flatMap(run -> run.threads().get(end).seconds().keySet().stream())
            .map(JobThread::pool)
            .distinct()
            .toList();
    for (String name : names) {
      pools.add(
          new Pool(
              role + " " + name,
              runs.stream()
                  .mapToInt(run -> (int) run.threads().get(end).in(name).count())
                  .max()
                  .orElse(0),
              forGigabyte(runs, end, name, DoubleStream::sum),
              forGigabyte(runs, end, name, times -> times.max().orElse(0)),
              overlap.share(name)));
    }
  }

  private static double forGigabyte(
      List<Transfer> runs, int end, String pool, ToDoubleFunction<DoubleStream> summary) {
    return Samples.median(
        runs.stream()
            .mapToDouble(
                run -> summary.applyAsDouble(run.threads().get(end).in(pool)) * 1e9 / run.bytes()));
  }
}
