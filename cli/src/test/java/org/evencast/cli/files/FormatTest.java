package org.evencast.cli.files;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FormatTest {
  private static final String ODD = "é \"a\",b\\\n\u001b[2J";

  private static FileLine named(String name) {
    return new FileLine("data", name, 5, "lost", "why", Instant.EPOCH, -3L, 1, null, 0L, null, 1L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"=1+1", "+1", "-1", "@SUM(A1)", " =1", "\uff1d1"})
  void csvKeepsAFormulaText(String name) {
    assertThat(Format.CSV.line(named(name)))
        .startsWith("data,'" + name + ",5,lost,why,")
        .contains(",-3,");
  }

  @Test
  void csvKeepsANameInOneCell() {
    assertThat(Format.CSV.line(named("a\",b"))).startsWith("data,\"a\"\",b\",5,");
    assertThat(Format.CSV.line(named("a;=1"))).startsWith("data,\"a;=1\",5,");
  }

  @Test
  void jsonHoldsAnyNameOnOneLine() throws IOException {
    String line = Format.JSON.line(named(ODD));

    assertThat(line).hasLineCount(1);
    assertThat(new ObjectMapper().readTree(line).get("name").asText()).isEqualTo(ODD);
  }

  @Test
  void theTableSendsNoControlCharacterToTheTerminal() {
    assertThat(Format.TABLE.line(named(ODD))).hasLineCount(1).endsWith("\\x0a\\x1b[2J  (why)\n");
  }
}
