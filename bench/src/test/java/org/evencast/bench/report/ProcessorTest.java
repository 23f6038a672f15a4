package org.evencast.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ProcessorTest {
  @Test
  void namesTheModelAndItsInstructions() {
    List<String> cpuinfo =
        List.of(
            "cpu family\t: 6",
            "model\t\t: 85",
            "model name\t: Intel(R) Xeon(R) Processor",
            "flags\t\t: fpu avx2 avx512f avx512bw",
            "");

    assertThat(Processor.parse(cpuinfo, 2))
        .hasToString(
            "Intel(R) Xeon(R) Processor, family 6 model 85; 2 cores;"
                + " SHA instructions: no; AVX-512: yes");
  }

  @Test
  void findsTheShaInstructionsOfX86AndOfArm() {
    assertThat(Processor.parse(List.of("flags\t: avx2 sha_ni"), 1).sha()).isTrue();
    assertThat(Processor.parse(List.of("Features\t: fp sha1 sha2"), 1).sha()).isTrue();
    assertThat(Processor.parse(List.of("Features\t: fp sha1"), 1).sha()).isFalse();
  }
}
