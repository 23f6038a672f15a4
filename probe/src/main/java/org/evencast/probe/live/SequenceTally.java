package org.evencast.probe.live;

import java.util.BitSet;
import java.util.Locale;
import org.evencast.probe.report.Histogram;
import org.evencast.probe.report.ProbeReport;

/** Accounts for the numbers of one flow: which came, which came late, and which twice. */
final class SequenceTally {
  /** A bit each: over four hours at 300 Mb/s. */
  static final int MAX_NUMBERS = 500_000_000;

  private final long first;
  private final BitSet seen = new BitSet();
  private int expected;
  private long duplicates;
  private long reordered;
  private long furthestLate;

  /** Lower numbers were sent before anybody listened, and do not count. */
  SequenceTally(long first) {
    this.first = first;
  }

  /** Returns false if the number is beyond what a tally holds. */
  boolean add(long number) {
    if (number - first >= MAX_NUMBERS) {
      return false;
    }
    if (number >= first) {
      int index = (int) (number - first);
      if (seen.get(index)) {
        duplicates++;
      } else if (index < expected) { // RFC 4737, section 3.3.
        reordered++;
        furthestLate = Math.max(furthestLate, expected - 1L - index);
      }
      seen.set(index);
      expected = Math.max(expected, index + 1);
    }
    return true;
  }

  /** Takes the sender's word for how many there were, which shows a lost tail. */
  void end(long total) {
    expected = (int) Math.max(expected, Math.min(MAX_NUMBERS, total - first));
  }

  long expected() {
    return expected;
  }

  long lost() {
    return expected() - seen.cardinality();
  }

  void report(ProbeReport report) {
    reportLoss(report, expected, lost());
    Histogram runs = Histogram.ofCounts();
    int longest = 0;
    int from = seen.nextClearBit(0);
    while (from < expected) {
      int next = seen.nextSetBit(from);
      int to = next < 0 ? expected : next;
      runs.add(to - from);
      longest = Math.max(longest, to - from);
      from = seen.nextClearBit(to);
    }
    report.count("longest_loss_run", "Longest run of loss", longest);
    report.histogram("loss_run_histogram", "Runs of lost packets, by length", runs);
    report.count("reordered", "Reordered", reordered);
    report.count("furthest_reordered", "  by at most, in packets", furthestLate);
    report.count("duplicates", "Duplicates", duplicates);
  }

  static void reportLoss(ProbeReport report, long expected, long lost) {
    report.count("expected", "Expected", expected);
    report.add(
        "lost",
        lost,
        "Lost",
        String.format(Locale.ROOT, "%d (%.4f%%)", lost, 100.0 * lost / Math.max(1, expected)));
  }
}
