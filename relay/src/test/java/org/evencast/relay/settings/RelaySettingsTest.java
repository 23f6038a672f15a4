package org.evencast.relay.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.evencast.common.config.ConfigException;
import org.evencast.common.config.ConfigFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RelaySettingsTest {
  private static final String GOOD =
      "interface = 'lo'; listen = '192.0.2.1'; gateways = '::/0'; groups = '239.1.1.1:4700'";

  @Test
  void acceptsTheSampleWithEveryLineThatItCommentsOut() throws IOException {
    String sample = Files.readString(Path.of("../config/relay.toml"));
    assertThat(parse(sample.replaceAll("(?m)^# (\\[|[a-z-]+ =)", "$1").replace(";", ",")).summary())
        .anyMatch(line -> line.contains("serves 239.255.77.0/24:4700-4709 to 203.0.113.0/24"))
        .anyMatch(line -> line.contains("republishes"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          listen = '192.0.2.1'      | listen = '0.0.0.0:2268'                     | name each address
          listen = '192.0.2.1'      | http = 'off'                                | listen
          gateways = '::/0'         | http = 'off'                                | addresses to serve
          ::/0                      | 10.0.0.0/33                                 | from 0 to 32
          239.1.1.1:4700            | 239.1.1.1                                   | their ports
          239.1.1.1:4700            | 10.1.1.1:4700                               | not a multicast group
          239.1.1.1:4700            | 239.1.1.1:1-65535                           | up to 256 ports
          interface = 'lo'          | via = 'amt://192.0.2.1'                     | a loop
          interface = 'lo'          | interface = ['lo', '127.0.0.1']             | two different
          :4700'                    | :4700'; [republish]; interface = '127.0.0.1'; groups = '239.1.1.1:1' | a loop
          """)
  void refusesWhatCannotWork(String good, String bad, String message) {
    assertThatThrownBy(() -> parse(GOOD.replace(good, bad)))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message);
  }

  private static RelaySettings parse(String text) {
    return RelaySettings.read(ConfigFile.parse(text.replace("; ", "\n"), Path.of("relay.toml")));
  }
}
