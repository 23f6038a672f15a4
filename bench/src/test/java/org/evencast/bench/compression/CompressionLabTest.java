package org.evencast.bench.compression;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.evencast.common.units.Rate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("lab")
class CompressionLabTest {
  @Test
  void realSamplesArriveIntactInHalfTheBytesAndNoiseGoesAsItIs() {
    CompressionCase comparison = new CompressionCase();
    comparison.samples = List.of(Path.of("/usr/share/ferret-vis/data"));
    comparison.rate = Rate.parse("200 Mb/s");
    comparison.sampleRounds = 1;
    comparison.noiseRounds = 1;
    comparison.noiseFiles = 20;
    comparison.judgeTimes = false;

    assertThat(comparison.run().unmet()).isEmpty();
  }
}
