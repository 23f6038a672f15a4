package org.evencast.bench.peers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.evencast.bench.report.Findings;
import org.evencast.common.units.ByteSize;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("lab")
class PeersTest {
  /** A program has a figure only if every byte arrived. */
  @Test
  void everyProgramDeliversWithItsFirstCandidate(@TempDir Path plots) throws IOException {
    PeersCommand peers = new PeersCommand();
    peers.size = ByteSize.parse("5 MB");
    peers.rounds = 1;
    peers.noSearch = true;
    peers.plots = plots;

    Standings standings = peers.compare(Row.BULK, new Findings());

    assertThat(Row.BULK.programs())
        .contains(Program.FLOOR)
        .allSatisfy(program -> assertThat(standings.figure(program)).isNotNaN());
  }
}
