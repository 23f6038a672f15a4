package org.evencast.common.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConfigOutlineTest {
  @Test
  void namesEachChangeByItsTable() {
    String before =
        "rate = '1M'\n[[channel]]\nname = 'a'\nttl = 1\n[[channel]]\nname = 'b'\nttl = 1\n[channel.sub]\nx = 1";
    String after = "[[channel]]\nname = 'c'\n[[channel]]\nname = 'a'\nttl = 2\nignore = ['x', 'y']";

    assertThat(changes(before, after))
        .containsExactly(
            "channel b: removed",
            "channel c: added",
            "rate: 1M -> the default",
            "channel a: ttl: 1 -> 2",
            "channel a: ignore: the default -> [x, y]");
  }

  @Test
  void spellingQuotesAndCommentsAreNoChange() {
    assertThat(changes("max-age = 5\nttl = 1", "# new\nTTL = '1'\nmax_age = 5")).isEmpty();
  }

  @Test
  void theFirstMatchWinsSoANewOrderIsAChange() {
    String a = "[[route]]\nmatch = 'a'\n";
    String b = "[[route]]\nmatch = 'b'\n";

    assertThat(changes(a + b, b + a)).containsExactly("the order of the tables");
  }

  @Test
  void showsNoSecret() {
    String before =
        "password = 'hush1'\non-file = ['curl', '-u', 'me:hush2']\nurl = 'http://h/a?key=hush3'";
    String after =
        "password = 'hush4'\nurl = 'http://h/b?key=hush5'\n[[forward]]\nto = 'mqtt://me:hu@sh6@h/t'";

    assertThat(changes(before, after))
        .containsExactly(
            "forward mqtt://h/t: added",
            "password: changed",
            "on-file: changed",
            "url: http://h/a -> http://h/b");
  }

  private static List<String> changes(String before, String after) {
    Path file = Path.of("test.toml");
    return ConfigFile.parse(before, file)
        .outline()
        .changesTo(ConfigFile.parse(after, file).outline());
  }
}
