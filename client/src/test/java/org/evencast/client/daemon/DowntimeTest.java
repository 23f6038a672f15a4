package org.evencast.client.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.evencast.client.core.Encounter;
import org.evencast.common.host.HostClock;
import org.evencast.common.host.SystemClock;
import org.evencast.wire.Lineage;
import org.evencast.wire.Position;
import org.evencast.wire.Status;
import org.evencast.wire.StreamId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DowntimeTest {
  @TempDir Path state;

  @Test
  void coversWhatWasSentSinceTheServerLastRenewedItsStatus() throws IOException {
    Files.createFile(state.resolve("alive"));
    HostClock clock = SystemClock.INSTANCE;
    long startedNs = clock.nanos();
    Position one = new Position(1, 1);
    StreamId id = new StreamId("hub", "data", 1);
    Status stale = new Status(id, one, one, one, List.of(), false, null, null, Lineage.NONE);

    Downtime.Gap gap =
        new Downtime(state, clock, startedNs).gapIn(one, new Encounter(stale, 4, false), startedNs);

    assertThat(gap.endObject()).isEqualTo(4);
  }
}
