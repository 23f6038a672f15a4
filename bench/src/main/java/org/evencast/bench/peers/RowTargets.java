package org.evencast.bench.peers;

import static org.evencast.bench.peers.Program.EVENCAST;
import static org.evencast.bench.peers.Program.EVENCAST_BURST;
import static org.evencast.bench.peers.Program.FLOOR;
import static org.evencast.bench.peers.Program.LIBNORM;
import static org.evencast.bench.peers.Program.PEERS;
import static org.evencast.bench.peers.Program.RELEASE_1;
import static org.evencast.bench.peers.Program.UDPCAST;

import java.util.List;
import org.evencast.bench.report.Findings;

/** What Evencast must reach in each row. A target whose programs were left out is not listed. */
record RowTargets(Row row, Standings standings, Findings findings) {
  private static final double SMALL_ENOUGH_BUCKET_KB = 32;
  // A pacer may start a burst ahead, and the count of bytes ends a moment after the clock.
  private static final double WIRE_RATE_TOLERANCE = 1.02;

  void judge() {
    for (Program program : row.programs()) {
      if (standings.ran(program) && Double.isNaN(standings.figure(program))) {
        findings.check(row + ": " + program, "failed", "a figure to compare with", false);
      }
    }
    switch (row) {
      case ONE_FILE -> lead("the best peer", PEERS, 1);
      case BULK, BULK_NO_OFFLOAD -> {
        lead("the best peer", PEERS, 1.4);
        lead("the floor", List.of(FLOOR), 0.8);
      }
      case CPU -> {
        cpu(EVENCAST, 0.9);
        cpu(EVENCAST_BURST, 0.65);
      }
      case SMALL, SMALL_LOSSY -> {
        lead("libnorm", List.of(LIBNORM), 1.5);
        // It sends one archive, not files, so it sets no target.
        if (ran(EVENCAST, List.of(UDPCAST))) {
          findings.note(
              row + ": speed over udpcast's one tar stream",
              standings.lead(EVENCAST, List.of(UDPCAST)));
        }
      }
      case SMALL_DISK -> lead("release 1", List.of(RELEASE_1), 2);
      case FOUR -> {
        lead("the best peer", PEERS, 1);
        equalWireRate();
      }
      case BUCKET_120, BUCKET_300 -> bucket();
    }
  }

  private void lead(String whom, List<Program> others, double target) {
    if (ran(EVENCAST, others)) {
      findings.atLeast(row + ": speed over " + whom, standings.lead(EVENCAST, others), target);
      findings.note(
          row + ": the same from hand-over", standings.leadFromHandOver(EVENCAST, others));
    }
  }

  private void cpu(Program ours, double target) {
    if (ran(ours, PEERS)) {
      findings.atMost(
          row + ": " + ours + "'s CPU over the best peer's",
          1 / standings.lead(ours, PEERS),
          target);
    }
  }

  /** Each program paces itself, so this checks that none gains by sending faster than the rest. */
  private void equalWireRate() {
    double most = WIRE_RATE_TOLERANCE * row.rate.bitsPerSecond() / 1e6;
    for (Program program : row.programs()) {
      double megabits = standings.median(program, Transfer::wireMegabits);
      if (!Double.isNaN(megabits)) {
        findings.atMost(row + ": " + program + "'s Mb/s on the wire", megabits, most);
      }
    }
  }

  private void bucket() {
    if (ran(EVENCAST, PEERS)) {
      double lead = standings.lead(EVENCAST, PEERS);
      findings.check(
          row + ": lead over the best peer",
          lead,
          "at least 4, or a bucket of 32 kB",
          lead >= 4 || standings.figure(EVENCAST) <= SMALL_ENOUGH_BUCKET_KB);
    }
  }

  private boolean ran(Program ours, List<Program> others) {
    return standings.ran(ours) && others.stream().anyMatch(standings::ran);
  }
}
