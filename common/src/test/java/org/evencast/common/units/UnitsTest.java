package org.evencast.common.units;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "300 Mb/s",
        "300Mbps",
        "300 mbit/s",
        "0.3G",
        "37,5 MB/s",
        "300,000,000 bps",
        " 300\u00a0M"
      })
  void readsOneRateInManyForms(String text) {
    assertThat(Rate.parse(text)).isEqualTo(new Rate(300_000_000)).hasToString("300 Mb/s");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"300", "300 mb/s", "300 MBPS", "300 MB", "1,500 Mb/s", "-1M", "", "99999999T"})
  void refusesARateInDoubt(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Rate.parse(text))
        .withMessageContaining("as a rate");
  }

  @ParameterizedTest
  @CsvSource({
    "10 GiB,10737418240,10.74 GB",
    "64mb,64000000,64 MB",
    "999999,999999,1 MB",
    "0,0,0 B"
  })
  void readsAndWritesSizes(String text, long bytes, String written) {
    assertThat(ByteSize.parse(text)).isEqualTo(new ByteSize(bytes)).hasToString(written);
  }

  @ParameterizedTest
  @CsvSource({
    "90s,1 min 30 s",
    "1h30m,1 h 30 min",
    "1.5 Hours,1 h 30 min",
    "PT0.2S,200 ms",
    "2 weeks,14 d",
    "0,0 s"
  })
  void readsAndWritesTimes(String text, String written) {
    assertThat(Durations.format(Durations.parse(text))).isEqualTo(written);
  }

  @Test
  void timesAndSharesNeedTheirUnit() {
    assertThat(Shares.parse("2 %")).isEqualTo(0.02);
    assertThat(Shares.format(0.005)).isEqualTo("0.5%");
    assertThatIllegalArgumentException().isThrownBy(() -> Shares.parse("0.5"));
    assertThatIllegalArgumentException().isThrownBy(() -> Durations.parse("1h30"));
  }
}
