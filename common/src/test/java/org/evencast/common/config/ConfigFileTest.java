package org.evencast.common.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.units.Rate;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigFileTest {
  @TempDir Path directory;

  private static String read(Section top) {
    List<Object> values =
        new ArrayList<>(List.of(top.value("rate", Rate::parse), top.integer("ttl", 1, 0, 255)));
    for (Section channel : top.sections("channel")) {
      values.add(channel.value("min-rate", Rate::parse, Rate.ZERO));
      values.add(channel.value("address", GroupAddress::parse));
      values.add(channel.path("inbox", "in"));
    }
    top.rejectUnknownKeys();
    return values.toString();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void readsAFileHoweverItWasSaved(String charset) throws IOException {
    String text =
        "\uFEFFRate='1G'\r\n[[Channel]]\r\nmin_rate='2M'\r\naddress='::1@[ff35::2]:47'\r\ninbox='out'";
    Path file = Files.write(directory.resolve("a.toml"), text.getBytes(charset));

    assertThat(read(ConfigFile.load(file)))
        .isEqualTo("[1 Gb/s, 1, 2 Mb/s, ::1@[ff35::2]:47, " + directory.resolve("out") + "]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ttl=1;rtae='1G'                  | 2: unknown key "rtae"; did you mean "rate"?
          rate='1G';[[chanel]]             | 2: unknown key "chanel"; did you mean "channel"?
          [[channel]];rate='1G'            | 2: "rate" is a top-level key
          rate='1G';[[channel]]            | 2: address in [[channel]]: this key is required
          rate='1G';[[channel]];address='239.1.1.1:1';ttl=2 | 4: "ttl" is a top-level key
          rate='1G';[[channel]];address='10.1.1.1:1' | 3: address: 10.1.1.1 is not a multicast
          rate='1G';RATE='2G'              | 2: rate is already set on line 1
          rate = 300 Mb/s                  | 1: write this as rate = "300 Mb/s"
          rate='1G';ttl=256                | 2: ttl: 256 is out of range
          version=2                        | 1: version: this file is in format 2
          """)
  void namesTheLineAndTheRemedy(String lines, String message) {
    assertThatThrownBy(() -> read(ConfigFile.parse(lines.replace(';', '\n'), Path.of("a.toml"))))
        .isInstanceOf(ConfigException.class)
        .hasMessageStartingWith("a.toml:" + message);
  }
}
