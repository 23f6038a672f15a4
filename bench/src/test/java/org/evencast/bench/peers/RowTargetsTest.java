package org.evencast.bench.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.bench.peers.Program.EVENCAST;
import static org.evencast.bench.peers.Program.EVENCAST_BURST;
import static org.evencast.bench.peers.Program.FLOOR;
import static org.evencast.bench.peers.Program.LIBNORM;
import static org.evencast.bench.peers.Program.UFTP;

import java.util.List;
import java.util.Map;
import org.evencast.bench.report.Findings;
import org.evencast.common.units.Rate;
import org.evencast.probe.flow.Flow;
import org.junit.jupiter.api.Test;

class RowTargetsTest {
  private static final long BYTES = 100_000_000;

  @Test
  void bulkIsJudgedAgainstTheBestPeerAndTheFloorApart() {
    assertThat(unmet(Row.BULK, Map.of(EVENCAST, 10.0, UFTP, 30.0, LIBNORM, 15.0, FLOOR, 7.0)))
        .singleElement()
        .asString()
        .contains("the floor");
    assertThat(unmet(Row.BULK, Map.of(EVENCAST, 10.0, UFTP, 30.0, LIBNORM, 13.0, FLOOR, 9.0)))
        .singleElement()
        .asString()
        .contains("the best peer");
  }

  @Test
  void burstsMustSaveMoreCpu() {
    assertThat(unmet(Row.CPU, Map.of(EVENCAST, 8.0, EVENCAST_BURST, 7.0, UFTP, 10.0)))
        .singleElement()
        .asString()
        .contains("evencast-burst");
  }

  @Test
  void winningAboveTheWireRateIsNoticed() {
    assertThat(unmet(Row.FOUR, Map.of(EVENCAST, 7.0, LIBNORM, 8.0)))
        .singleElement()
        .asString()
        .contains("evencast's Mb/s on the wire");
  }

  @Test
  void threadsThatTakeTurnsLimitTheRateAsOneThread() {
    assertThat(new ThreadLoads.Pool("stage", 2, 1.0, 0.5, 0.25).limitGbps()).isEqualTo(8);
    assertThat(new ThreadLoads.Pool("stage", 2, 1.0, 0.5, 0.6).limitGbps()).isEqualTo(16);
  }

  /** Each program takes so many seconds, on the clock and of CPU alike. */
  private static List<String> unmet(Row row, Map<Program, Double> seconds) {
    Standings standings = new Standings(row);
    seconds.forEach(
        (program, s) ->
            standings.add(
                program,
                new Candidate(Rate.ZERO, "", ""),
                List.of(new Transfer(1, BYTES, s, s, s, BYTES, new Flow(), List.of()))));
    Findings findings = new Findings();
    new RowTargets(row, standings, findings).judge();
    return findings.unmet();
  }
}
