package org.evencast.client.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import org.evencast.common.config.ConfigException;
import org.evencast.common.config.ConfigFile;
import org.evencast.wire.StreamId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RouteTest {
  private static final StreamId STREAM = new StreamId("dc", "seviri", 1);
  private static final Instant QUEUED = Instant.parse("2025-01-26T00:01:00Z");

  private static ClientSettings read(String keys) {
    String head =
        "interface = 'lo'\nannounce = '239.255.77.1:4700'\n[[subscribe]]\ndirectory = 'in/{day}'\n";
    return ClientSettings.read(ConfigFile.parse(head + keys, Path.of("/site/client.toml")));
  }

  private static String route(String match, String directory) {
    return "[[subscribe.route]]\nmatch = '%s'\ndirectory = '%s'\n".formatted(match, directory);
  }

  private static Subscription routing(String match, String directory) {
    return read("channel = '*'\n" + route(match, directory)).subscriptions().all().get(0);
  }

  private static Placement place(Subscription subscription, String name) {
    return subscription.place(subscription.directory(STREAM), STREAM, name, QUEUED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {p:4s}-{t:%Y%m%d%H%M}.nc | hrit/{p}/{t:%Y/%m/%d}       | MSG3-202501252345.nc | /site/hrit/MSG3/2025/01/25 | /site/hrit | 3
          {p:4s}-{t:%Y%j}.nc       | /d/{channel}/{p!l}-{t:%m%d} | MSG3-2025032.nc      | /d/seviri/msg3-0201 | /d/seviri | 1
          {channel}-{n:d}.nc       | ../x/{channel}/o{n:05d}/all/ | IR-42.nc            | /x/IR/o00042/all | /x | 2
          {*}.nc                   | nc/{server}/{year}/{doy}    | a.nc                 | /site/nc/dc/2025/026 | /site/nc/dc | 2
          {*}.nc                   | nc                          | a.nc                 | /site/nc | /site/nc | 0
          {p}-{*}                  | by/{p}                      | ..-x.nc              | /site/in/26 | /site/in | 1
          {p}-{*}                  | by/{p}/x                    | -x.nc                | /site/in/26 | /site/in | 1
          x{p}-{*}                 | by/{p}                      | x.evencast_1-x.nc    | /site/in/26 | /site/in | 1
          """)
  void placesAFileAndKnowsThePlaceAgain(
      String match, String directory, String name, String expected, String top, int dated) {
    Subscription subscription = routing(match, directory);
    Placement placement = place(subscription, name);
    assertThat(placement.directory()).hasToString(expected);
    assertThat(placement.top()).hasToString(top);
    for (String recorded : List.of(name, name.replace(".nc", ".7.nc"))) {
      assertThat(subscription.placed(STREAM, placement.directory(), recorded)).isEqualTo(placement);
      assertThat(subscription.datedLevels(STREAM, placement.directory(), recorded))
          .isEqualTo(dated);
    }
  }

  @Test
  void noNameLeadsOutOfTheDestination() {
    Subscription subscription = routing("{*}/{a:_^3s}{b}-{c}", "by/{a}{b}/{c}");
    Random random = new Random(1);
    int routed = 0;
    for (int round = 0; round < 20_000; round++) {
      StringBuilder name = new StringBuilder("d/");
      random.ints(random.nextInt(10), 0, 8).forEach(i -> name.append("..._-/a\\".charAt(i)));
      Placement placement = place(subscription, name.toString());
      if (placement.route() != null) {
        routed++;
        assertThat(placement.directory().normalize().toString())
            .as("%s", name)
            .matches("/site/by/[^./][^/]*/[^./][^/]*");
      }
    }
    assertThat(routed).isGreaterThan(100);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {p}        | a/{q}        | directory: {q} is not known: write one of {p}, {channel}
          {*}        | a/{*}        | directory: {*} is not known
          {t:%Y%m%d} | a/{t}        | directory: {t} needs a format
          {t:%H%M}   | a/{t:%Y}     | directory: {t:%Y} needs more of the time than match reads
          {p}        | a/{p:%Y}     | text takes none
          {p}        | a/{p}/../b   | no part may begin with a dot
          {p         | a            | match: the { at position 1
          """)
  void namesAMistake(String match, String directory, String message) {
    assertThatThrownBy(() -> routing(match, directory))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message);
  }

  @Test
  void exceptLeavesChannelsOutOfAPattern() {
    Subscriptions subscriptions = read("channel = '*'\nexcept = ['test-*']").subscriptions();
    assertThat(subscriptions.announced("seviri")).isPresent();
    assertThat(subscriptions.of(new StreamId("dc", "test-1", 1))).isEmpty();
    assertThatThrownBy(() -> read("channel = 'a'\nexcept = '*.tmp'"))
        .hasMessageContaining("write exclude");
  }

  @Test
  void warnsOfARouteThatHidesOthersOrCouldReachTheState() {
    assertThat(
            SettingsWarnings.of(
                read("channel = '*'\n" + route("{*}", "all") + route("{p}-{*}", "{p}"))))
        .extracting(SettingsWarnings.Pitfall::text)
        .satisfiesExactly(
            text -> assertThat(text).contains("{*} takes every file"),
            text -> assertThat(text).contains("holds the station's state"));
  }

  @Test
  void aTrialSaysWhereANameGoesAndWhy() {
    Subscriptions subscriptions =
        read("channel = 'sev*'\nexclude = '*.tmp'\n"
                + route("x{*}", "x")
                + route("{p}-{*}", "by/{p}"))
            .subscriptions();
    assertThat(NameTrial.of(subscriptions, null, "a-1", QUEUED))
        .containsExactly(
            "a-1",
            "  subscription sev*",
            "    route x{*}: no match",
            "    route {p}-{*}: matches, p = a",
            "    -> /site/by/a/a-1");
    assertThat(NameTrial.of(subscriptions, "seviri", "..-1", QUEUED).toString())
        .contains("passed over, since no directory may be called \"..\"", "-> /site/in/26/..-1");
    assertThat(NameTrial.of(subscriptions, null, "a.tmp", QUEUED))
        .contains("    filtered: exclude has *.tmp");
    assertThat(NameTrial.of(subscriptions, "other", "a", QUEUED).toString())
        .contains("not received");
    assertThat(NameTrial.of(subscriptions, null, "../a", QUEUED).toString()).contains("refused");
  }
}
