package org.evencast.common.files;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileNamesTest {
  @ParameterizedTest
  @ValueSource(strings = {"a", "W_XX,IMG+SAT/b c.nc", ".profile", "...", "a..b/.c", "météo/雲🌧"})
  void acceptsOddNames(String name) {
    assertThat(FileNames.refusal(name)).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "'',is empty", "/etc/a,starts with a slash", "../a,..", "a/..,..", "a/./b,part that is",
    "a//b,empty part", "a/,empty part", "a\tb,control", "a\u0085b,control", "a\ud800,Unicode"
  })
  void namesTheReasonForRefusing(String name, String reason) {
    assertThat(FileNames.refusal(name)).contains(reason);
  }

  @Test
  void measuresLimitsInBytes() {
    assertThat(FileNames.refusal("é".repeat(127) + "a")).isNull();
    assertThat(FileNames.refusal("é".repeat(128))).contains("255 bytes");
    assertThat(FileNames.refusal("d/".repeat(31) + "f")).isNull();
    assertThat(FileNames.refusal("d/".repeat(32) + "f")).contains("32 levels");
    String longest = ("d".repeat(99) + "/").repeat(10) + "f".repeat(24);
    assertThat(FileNames.refusal(longest)).isNull();
    assertThat(FileNames.refusal(longest + "f")).contains("1024 bytes");
  }

  @Test
  void keepsAnyTextOnOneShortLine() {
    assertThat(FileNames.printable("é\n" + (char) 0x202e)).isEqualTo("é\\x0a\\u202e");
    assertThat(FileNames.printable("a".repeat(5000))).hasSize(1027).endsWith("...");
  }
}
