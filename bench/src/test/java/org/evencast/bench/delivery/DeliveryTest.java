package org.evencast.bench.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Rate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The short form of each case that is about correctness. {@code bench/run} has the full size. */
@Tag("lab")
class DeliveryTest {
  @Test
  void threeLossyClientsGetTheStandardWorkloadIntact() {
    WorkloadCase workload = new WorkloadCase();
    workload.count = 100;
    assertThat(workload.run().unmet()).isEmpty();
  }

  @Test
  void aFileSeveralTimesTheHeapPasses() {
    BigFileCase big = new BigFileCase();
    big.size = ByteSize.parse("400 MB");
    big.heapMegabytes = 128;
    big.rate = Rate.parse("1 Gb/s");
    assertThat(big.run().unmet()).isEmpty();
  }

  @Test
  void libnormsParityMendsOurFilesAndOursMendsIts() {
    LibnormCase libnorm = new LibnormCase();
    libnorm.size = ByteSize.parse("2 MB");
    assertThat(libnorm.run().unmet()).isEmpty();
  }

  @Test
  void tsharkDecodesEveryPacketAndTheirMarksAreAsSet() {
    assertThat(new WireCase().run().unmet()).isEmpty();
  }

  @Test
  void filesCrossEachKindOfNetwork() {
    assertThat(new NetworksCase().run().unmet()).isEmpty();
  }
}
