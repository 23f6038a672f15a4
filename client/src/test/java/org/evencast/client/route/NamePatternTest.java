package org.evencast.client.route;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamePatternTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          H-000-{platform:6s}-{*}-{time:%Y%m%d%H%M}-{*} | H-000-MSG3__-MSG3________-IR_039___-000005___-202501252345-C_ | {platform=MSG3__, time=2025-01-25T23:45}
          H-{platform:_<6s}-{segment:_<9d}-{*}          | in/H-MSG3__-000005___-C_      | {platform=MSG3, segment=5}
          OR_{*}_s{start:%Y%j%H%M%S%f}_{*}.nc           | OR_ABI_G19_s20251231900210_e.nc | {start=2025-05-03T19:00:21}
          {a}_{b}                                       | abc_def_ghi                   | {a=abc, b=def_ghi}
          {orbit:d}{rest}                               | 0123x                         | {orbit=0, rest=123x}
          {orbit:05d}.{day:%d%b%y}                      | 00042.29FEB68                 | {orbit=42, day=2068-02-29T00:00}
          {band}/{*}.{kind:2s}                          | B13/x/y.n𝔠                    | {band=B13, kind=n𝔠}
          {{{a:1s}}}-{a:1s}                             | {x}-x                         | {a=x}
          {a:1s}-{a:1s}                                 | x-y                           | null
          {time:%Y%m%d}                                 | 20250229                      | null
          {time:%Y%m%d%H}                               | 2025022824                    | null
          {time:%Y%j}                                   | 2025366                       | null
          {orbit:5d}                                    | 12x45                         | null
          {a}/x                                         | p/q/x                         | null
          a{*}                                          | A1                            | null
          """)
  void readsFields(String pattern, String name, String fields) {
    assertThat(String.valueOf(new NamePattern(pattern).match(name))).isEqualTo(fields);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          H-*            | write {*} for any text
          H-{platform    | the { at position 3 has no partner
          H-}            | the } at position 3 has no partner
          {}             | is not a field
          {x:4.2f}       | {x:4.2f} has a format that is not known
          {t:%Y%q}       | %q is not known
          {x:2s}-{x:3s}  | need different names
          {x!l}          | belongs in the directory
          """)
  void namesAMistake(String pattern, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new NamePattern(pattern))
        .withMessageContaining(message);
  }

  /** With backtracking this takes longer than the machine lasts. */
  @Test
  void givesUpOnTheWorstName() {
    NamePattern pattern = new NamePattern("{*}a".repeat(60) + "/b");
    assertThat(pattern.match("a".repeat(1000))).isNull();
    assertThat(pattern.match("a".repeat(1000) + "/b")).isEmpty();
  }

  @Test
  void splitsAsALazyRegularExpressionDoes() {
    List<String> pieces = List.of("a", "-", "/", "{*}", "{f#}", "{f#:2s}", "{f#:d}");
    List<String> regexes =
        List.of("a", "-", "/", ".*?", "(?<f#>[^/]*?)", "(?<f#>[^/]{2})", "(?<f#>\\d+?)");
    Random random = new Random(1);
    int matched = 0;
    for (int round = 0; round < 20_000; round++) {
      StringBuilder pattern = new StringBuilder("/");
      StringBuilder regex = new StringBuilder("/");
      for (int i = random.nextInt(6); i >= 0; i--) {
        int piece = random.nextInt(pieces.size());
        pattern.append(pieces.get(piece).replace("#", "" + i));
        regex.append(regexes.get(piece).replace("#", "" + i));
      }
      StringBuilder name = new StringBuilder("/");
      IntStream.range(0, random.nextInt(9))
          .forEach(i -> name.append("aa--/12".charAt(random.nextInt(7))));
      Matcher expected = Pattern.compile(regex.toString()).matcher(name);
      Map<String, Object> fields = new NamePattern(pattern.toString()).match(name.toString());
      assertThat(fields != null).as("%s on %s", pattern, name).isEqualTo(expected.matches());
      if (fields != null) {
        matched++;
        fields.forEach(
            (field, value) ->
                assertThat(value).as("%s on %s", pattern, name).hasToString(expected.group(field)));
      }
    }
    assertThat(matched).isGreaterThan(1000);
  }
}
