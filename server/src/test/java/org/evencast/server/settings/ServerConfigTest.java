package org.evencast.server.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.evencast.common.config.ConfigException;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.units.Rate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServerConfigTest {
  private static final Path SAMPLE = Path.of("../config/server.toml");

  private static ServerConfig parse(String top, String channel) {
    String text =
        "interface = 'lo'\nrate = '300 Mb/s'\n%s\n[[channel]]\nname = 'a'\naddress = '239.255.1.1:4701'\ninbox = 'out/a'\n%s";
    return ServerConfig.read(
        ConfigFile.parse(text.formatted(top, channel).replace(";", "\n"), Path.of("server.toml")));
  }

  @Test
  void theSampleLoadsAsItIsAndWithEveryCommentedSetting() throws IOException {
    assertThat(ServerConfig.load(SAMPLE).channels())
        .extracting(ChannelConfig::name)
        .containsExactly("bulletins", "seviri");
    String all = Files.readString(SAMPLE).replaceAll("(?m)^# (?=[a-z-]+ = |\\[)", "");
    ServerConfig config = ServerConfig.read(ConfigFile.parse(all, SAMPLE));
    assertThat(config.catchUp().connections()).isEqualTo(64);
    assertThat(config.stations())
        .extracting(ServerConfig.StationRule::repairRate)
        .containsExactly(Rate.parse("1 Mb/s"), Rate.ZERO);
    assertThat(config.channel("legacy").coding().stock()).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "``|min_rat = '1 Mb/s'|min-rate",
        "``|[[station]];name = 'north';expect = ['b*']|expect: no channel matches",
        "``|expect-every = '10 ms'|out of range",
        "``|min-rate = '301 Mb/s'|add up to more",
        "``|min-rate = '2 Mb/s';max-rate = '1 Mb/s'|above the channel's max-rate",
        "``|segment-size = 9000|out of range",
        "``|segment-size = 'full'|auto",
        "burst = '1 s'|``|out of range",
        "``|profile = 'norm';repeat = 1|repeat: plain NORM",
        "``|profile = 'norm';survive-outage = '1 s'|survive-outage: plain NORM",
        "``|profile = 'norm';max-age = '1 h'|max-age: plain NORM",
        "``|profile = 'norm';compress = true|compress: plain NORM",
        "``|survive-loss = '60%'|50%",
        "``|parity = '50%';block-length = 200|no room for the parity",
        "``|[[channel]];name = 'A';address = '239.255.1.2:1';inbox = 'b'|already a channel",
        "``|[[channel]];name = 'b';address = '239.255.1.1:4701';inbox = 'b'|has this address too",
        "``|[[channel]];name = 'b';address = '239.255.1.2:1';inbox = 'out'|overlaps the inbox",
        "``|[[channel]];name = '../b'|no slash",
        "``|[[station]];name = 'north'|repair-rate",
        "state = 'out/a/state'|``|overlaps the state",
        "announce = '239.255.1.1:4701'|``|announce address",
        "nack-address = '0.0.0.0:4710'|``|real address",
        "catch-up-url = 'http://a.example'|``|needs catch-up",
        "catch-up = '127.0.0.1:1';catch-up-url = 'ftp://a.example'|``|write this like",
      })
  void namesTheLineAndTheCauseOfAMistake(String top, String channel, String cause) {
    assertThatThrownBy(() -> parse(top, channel))
        .isInstanceOf(ConfigException.class)
        .hasMessageMatching("server.toml:\\d+: .*")
        .hasMessageContaining(cause);
  }

  @Test
  void anAutomaticSegmentFillsTheMtuAndIsTheDefaultWhileTheInterfaceIsAbsent() {
    ServerConfig config = parse("segment-size = 'Auto'", "");
    ChannelConfig channel = config.channel("a");
    assertThat(channel.coding().segmentSize())
        .isEqualTo(Math.min(8900, LinkConfig.largestCheckedSegment(channel, "lo")));

    LinkConfig absent = LinkConfig.of("absent0", config.link().settings(), true);
    assertThat(
            absent.segmentSize(SegmentSize.parse("auto"), channel.destination(), channel.access()))
        .isEqualTo(Coding.DEFAULT_SEGMENT);
  }

  @Test
  void heavyLossGetsShorterBlocksSoThatItsParityFits() {
    Coding coding = parse("", "survive-loss = '50%';survive-outage = '1 s'").channel("a").coding();
    assertThat(coding.blockLength()).isLessThan(100);
    assertThat(coding.blockLength() + coding.protection().survivalParity(coding.blockLength()))
        .isLessThanOrEqualTo(255);
  }

  @Test
  void anObjectQueuedUnderOtherSettingsStillGetsALayout() {
    Coding tight = parse("", "segment-size = 512;block-length = 8").channel("a").coding();
    assertThat(tight.layout("n".repeat(1000), 1).segmentSize()).isEqualTo(1192);
    assertThat(tight.layout("n", 100_000_000_000L).maxBlockLength()).isEqualTo(12);
  }

  @Test
  void forecastsWhatAOneWayLinkCosts() {
    ServerConfig config =
        parse("", "survive-loss = '2%';survive-outage = '200 ms';repeat = 3;repeat-after = '1 h'");
    Forecast forecast = Forecast.of(config.link(), config.channel("a"));
    assertThat(forecast.parity() / 128.0).isBetween(0.13, 0.3);
    assertThat(forecast.delay()).isGreaterThan(Duration.ofMillis(200));
    assertThat(forecast.memory().bytes())
        .isCloseTo(forecast.delay().toMillis() * 37_500, withinPercentage(1));
    assertThat(Forecast.report(config)).anyMatch(line -> line.contains("more than queue-size"));
  }

  @ParameterizedTest
  @CsvSource({
    "232.1.1.1:1,true",
    "[ff35::8000:1]:1,true",
    "10.0.0.1@239.1.1.1:1,true",
    "239.1.1.1:1,false",
    "[ff35:40:2001:db8::1]:1,false"
  })
  void knowsTheSourceSpecificRanges(String address, boolean specific) {
    assertThat(Destination.isSourceSpecific(GroupAddress.parse(address))).isEqualTo(specific);
  }
}
