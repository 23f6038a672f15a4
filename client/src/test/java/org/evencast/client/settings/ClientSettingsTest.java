package org.evencast.client.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.evencast.common.config.ConfigException;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.keys.KeyFiles;
import org.evencast.common.keys.KeyType;
import org.evencast.common.keys.OwnKey;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.units.ByteSize;
import org.evencast.wire.StreamId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientSettingsTest {
  private static final Path SAMPLE = Path.of("../config/client.toml");
  private static final String HEAD = "interface = 'lo'\nannounce = '239.255.77.1:4700'\n";

  private static ClientSettings parse(String text) {
    return ClientSettings.read(ConfigFile.parse(text, Path.of("/etc/evencast/client.toml")));
  }

  private static String subscription(String channel, String directory) {
    return "[[subscribe]]\nchannel = '%s'\ndirectory = '%s'\n".formatted(channel, directory);
  }

  @Test
  void readsDuplicatesAndShowsThem() {
    String table = HEAD + subscription("*", "in");

    assertThat(StationSummary.of(parse(table))).noneMatch(line -> line.contains("one copy"));
    assertThat(StationSummary.of(parse(table + "duplicates = '1 h'")))
        .contains(
            "    one copy: duplicates are dropped for 1 h, and a loss waits 1 min for another feed");
    assertThat(StationSummary.of(parse(table + "duplicates = '5 s'")))
        .anyMatch(line -> line.contains("a loss waits 5 s"));
    for (String bad :
        List.of(
            "duplicates = true",
            "duplicates = '0 s'",
            "duplicates = 'soon'",
            "duplicates-wait = '1 s'",
            "duplicates = '1 h'\nduplicates-wait = '2 h'")) {
      assertThatThrownBy(() -> parse(table + bad))
          .as(bad)
          .isInstanceOf(ConfigException.class)
          .hasMessageContaining("duplicates");
    }
  }

  @Test
  void namesTheKeysThatNeedARestartAsTheFileSpellsThem() {
    String tables = subscription("*", "in");
    String other =
        """
        interface = 'eth9'
        announce = '239.255.77.9:4700'
        state = 'elsewhere'
        name = 'renamed'
        via = ['multicast', 'amt://192.0.2.1']
        http = '127.0.0.1:9'
        nack = false
        nack-address = '192.0.2.1:9'
        catch-up = 'http://192.0.2.1:9'
        durable = false
        start = 'oldest'
        limits.database = '2 MB'
        """;

    assertThat(parse(HEAD + tables).keysNeedingRestart(parse(HEAD + subscription("a", "b"))))
        .isEmpty();
    assertThat(String.join(", ", parse(HEAD + tables).keysNeedingRestart(parse(other + tables))))
        .isEqualTo(
            "announce, catch-up, durable, http or http-hosts, interface, limits, nack, "
                + "nack-address, name, start, state, via");
  }

  @Test
  void theSummaryShowsADirectoryWithAllItsFields() {
    assertThat(StationSummary.of(parse(HEAD + subscription("*", "/in/{channel}/{year}/raw"))))
        .contains("  * -> /in/{channel}/{year}/raw");
  }

  @Test
  void loadsTheSample() {
    ClientSettings settings = ClientSettings.load(SAMPLE);

    assertThat(settings.nack()).isTrue();
    assertThat(settings.durable()).isTrue();
    assertThat(settings.limits()).isEqualTo(Limits.defaults());
    assertThat(settings.subscriptions().announced("seviri")).isPresent();
  }

  @Test
  void acceptsEveryLineThatTheSampleCommentsOut(@TempDir Path directory) throws IOException {
    KeyFiles.create(directory.resolve("server.key"), OwnKey.generate(KeyType.SERVER));
    String text = Files.readString(SAMPLE).replaceAll("(?m)^# (\\[|[a-z-]+ = )", "$1");
    ClientSettings settings =
        ClientSettings.load(Files.writeString(directory.resolve("client.toml"), text));

    assertThat(settings.name()).isEqualTo("station-north");
    assertThat(settings.nack()).isFalse();
    assertThat(settings.catchUp()).isEqualTo(URI.create("http://198.51.100.10:8472"));
    assertThat(settings.start()).isEqualTo(ClientSettings.Start.OLDEST);
    assertThat(settings.limits().memory()).isEqualTo(ByteSize.parse("100 MB"));
    assertThat(settings.subscriptions().directGroups())
        .containsExactly(GroupAddress.parse("239.255.77.9:4709"));
  }

  @ParameterizedTest
  @CsvSource({
    "seviri-hrv, /data/exact",
    "seviri-ir, /etc/evencast/in/seviri-ir",
    "sev$1, /etc/evencast/one-off/dc-sev$1/new",
    "fci, /etc/evencast/fci"
  })
  void givesEachChannelToTheMostSpecificPattern(String channel, Path expected) {
    Subscriptions subscriptions =
        parse(
                HEAD
                    + subscription("*", "{channel}")
                    + subscription("seviri-hrv*", "/data/longer")
                    + subscription("sev??", "one-off/{server}-{channel}/new")
                    + subscription("seviri*", "in/{channel}/")
                    + subscription("seviri-hrv", "/data/exact"))
            .subscriptions();

    assertThat(subscriptions.announced(channel).orElseThrow().directory(stream(channel)))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"a*b*c, axxbxbc, true", "a*b, abx, false", "?, é, true", "a.c, abc, false"})
  void matchesWholeNames(String pattern, String name, boolean matches) {
    assertThat(
            new Subscription(pattern, Path.of("/"), "", "", null, null, Handling.DEFAULT)
                .matches(name))
        .isEqualTo(matches);
  }

  @Test
  void needsNoAnnouncementsForDirectSubscriptions() {
    GroupAddress group = GroupAddress.parse("239.1.1.1:5000");
    Subscriptions subscriptions =
        parse(
                "interface = 'lo'\n"
                    + subscription("old", "/in/{channel}")
                    + "address = '"
                    + group
                    + "'")
            .subscriptions();

    assertThat(subscriptions.announced("old")).isEmpty();
    assertThat(subscriptions.direct(group, "").orElseThrow().directory(stream("")))
        .isEqualTo(Path.of("/in/old"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "nak = false | | client.toml:3 | nack",
        "catch-up = 'ftp://host' | | client.toml:3 | base URL",
        "nack-address = '10.0.0.1:0' | | client.toml:3 | port",
        "start = 'newest' | | client.toml:3 | now, oldest",
        "| [[subscribe]];channel = 'b';directory = '{chanel}' | client.toml:9 | {channel}",
        "| [[subscribe]];channel = 'a';directory = 'x' | client.toml:8 | twice",
        "| [limits];memory = '900 TB' | client.toml:8 | heap"
      })
  void namesTheLineAndTheRemedy(String before, String after, String place, String remedy) {
    String text =
        HEAD
            + (before == null ? "" : before)
            + "\n"
            + subscription("a", "in")
            + (after == null ? "" : after.replace(';', '\n'));

    assertThatThrownBy(() -> parse(text))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll(place, remedy);
  }

  @Test
  void refusesAStationThatCouldReceiveNothing() {
    assertThatThrownBy(() -> parse(HEAD)).hasMessageContaining("[[subscribe]]");
    assertThatThrownBy(() -> parse("interface = 'lo'\n" + subscription("a", "in")))
        .hasMessageContaining("announce");
  }

  private static StreamId stream(String channel) {
    return new StreamId("dc", channel, 1);
  }
}
