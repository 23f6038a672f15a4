package org.evencast.server.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.units.Rate;
import org.junit.jupiter.api.Test;

class ThinChannelSettingsTest {
  private static ServerConfig parse(String linkRate, String channel) {
    String text =
        "interface = 'lo';rate = '%s';[[channel]];name = 'a';address = '239.255.1.1:4701';inbox = 'a';%s";
    return ServerConfig.read(
        ConfigFile.parse(
            text.formatted(linkRate, channel).replace(";", "\n"), Path.of("server.toml")));
  }

  @Test
  void acceptsTheCapsAndGuaranteesOfARealPlan() {
    ServerConfig config = parse("1 Mb/s", "max-rate = '46 kb/s';min-rate = '3 kb/s'");
    assertThat(config.channel("a").maxRate()).isEqualTo(new Rate(46_000));
    assertThat(Forecast.report(config))
        .anyMatch(line -> line.contains("at least 3 kb/s, at most 46 kb/s"));
  }

  @Test
  void aChannelAndALinkEachHaveALowestRate() {
    assertThat(parse("64 kb/s", "max-rate = '1 kb/s'").channels()).hasSize(1);
    assertThatThrownBy(() -> parse("1 Mb/s", "max-rate = '999 b/s'"))
        .hasMessageContaining("the least is 1 kb/s");
    assertThatThrownBy(() -> parse("46 kb/s", "")).hasMessageContaining("the least is 64 kb/s");
  }
}
