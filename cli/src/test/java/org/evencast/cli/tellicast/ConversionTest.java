package org.evencast.cli.tellicast;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.evencast.client.settings.ClientSettings;
import org.evencast.common.config.ConfigException;
import org.evencast.common.config.ConfigFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConversionTest {
  private static final String MAIN = "cast-client.ini";
  private static final String CHANNELS = "cast-client-channels.ini";

  @TempDir Path directory;

  private static String sample(String name) throws IOException {
    try (InputStream in = ConversionTest.class.getResourceAsStream("/tellicast/" + name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private String convert(String name, String text, Charset charset) throws IOException {
    return TellicastConversion.convert(
        Files.writeString(directory.resolve(name), text, charset), null, "lo");
  }

  private String convertPair(UnaryOperator<String> edit, Charset charset) throws IOException {
    convert(CHANNELS, edit.apply(sample(CHANNELS).replace("default", "d\u00e9faut")), charset);
    return convert(MAIN, edit.apply(sample(MAIN)), charset);
  }

  private ClientSettings read(String toml) {
    return ClientSettings.read(ConfigFile.parse(toml, directory.resolve("client.toml")));
  }

  private Path directoryOf(String channel, String toml) {
    return read(toml).subscriptions().announced(channel).orElseThrow().base();
  }

  @Test
  void carriesOverAStationAndListsTheRest() throws IOException {
    convert(CHANNELS, sample(CHANNELS), UTF_8);
    String toml = convert(MAIN, sample(MAIN), UTF_8);
    assertThat(read(toml).name()).isEqualTo("station_a");
    assertThat(read(toml).announce()).hasToString("[239.255.77.1:4711]");
    assertThat(read(toml).limits().database().bytes()).isEqualTo(50_000_000);
    assertThat(directoryOf("E1B-GEO-5", toml)).isEqualTo(directory.resolve("data/bas/seviri"));
    assertThat(directoryOf("E1B-EPS-10", toml)).isEqualTo(directory.resolve("data/bas/default"));
    assertThat(toml)
        .contains("127.0.0.1:8100", "] user_key", "] allow_execute", "[channel] tmp_directory")
        .doesNotContain("0000-0000", "] user_name");
  }

  @Test
  void readsTheOlderDialectAloneOrBesideItsMainFile() throws IOException {
    String alone = convert("RECV-Channels.INI", sample("recv-channels.ini"), UTF_8);
    Path main =
        Files.writeString(
            directory.resolve("recv.ini"), "[parameters]\ninterface_address=192.0.2.7");
    String paired = TellicastConversion.convert(main, null, null);
    assertThat(paired).contains("interface = \"192.0.2.7\"");
    for (String toml : List.of(alone, paired)) {
      assertThat(directoryOf("EUMETSAT Data Channel 2", toml))
          .hasToString("/srv/sat/received/Data Channel 2");
      assertThat(directoryOf("EPS-10", toml)).isEqualTo(directory.resolve("received/eps"));
    }
  }

  @Test
  void howeverItWasSavedItGivesTheSame() throws IOException {
    String clean = convertPair(text -> text, UTF_8);
    assertThat(clean).contains("d\u00e9faut");
    assertThat(convertPair(text -> "\ufeff" + text.replace("\n", "\r\n"), UTF_8)).isEqualTo(clean);
    assertThat(convertPair(text -> text.replace('/', '\\'), ISO_8859_1)).isEqualTo(clean);
    assertThat(convertPair(text -> text.replaceAll("=(.*)", " = \"$1\" ; why"), UTF_16))
        .isEqualTo(clean);
    assertThat(
            convertPair(
                text -> text.replace("=" + CHANNELS, "=C:\\Cast\\Cast-Client-Channels.ini"), UTF_8))
        .isEqualTo(clean);
    Pattern keys = Pattern.compile("(?m)^[^=\n]+");
    assertThat(
            convertPair(
                text -> keys.matcher(text).replaceAll(key -> key.group().toUpperCase(Locale.ROOT)),
                UTF_8))
        .isEqualTo(clean);
  }

  @Test
  void oddNamesStayTextAndDrivesAreFlagged() throws IOException {
    String toml = convert(CHANNELS, "[a \"b\" #1]\ntarget_directory=D:\\new\\x\"y\\", UTF_8);
    assertThat(directoryOf("a \"b\" #1", toml)).isEqualTo(directory.resolve("D/new/x\"y"));
    assertThat(toml).contains("CHECK: this was on a Windows drive");
  }

  @Test
  void flagsAWindowsPathThatHasNoDrive() throws IOException {
    assertThat(convert(CHANNELS, "[a]\ntarget_directory=\\data\\bas", UTF_8))
        .contains("CHECK: this was a Windows path with no drive");
    assertThat(convert(CHANNELS, "[a]\ntarget_directory=/data/bas", UTF_8))
        .doesNotContain("Windows");
  }

  @Test
  void refusesWhatIsAmbiguousAndNeverQuotesTheKey() {
    assertRefused("[channel]\nname=a\n#[channel]\nname=b", ":4", "line 2 gives another value");
    assertRefused("[a]\ntarget_directory=x\n[a]\ntarget_directory=y", ":3", "at line 1");
    assertRefused("[recipient]\nuser_key s3cret", ":2", "key=value");
    assertRefused("[recipient]\nuser_name=a user_key=s3cret", ":2", "a line of its own");
    assertRefused("[locations]\nchannels_file=gone.ini", ":2", "cannot find gone.ini");
    assertRefused("[a]\ntarget_directory=x\u001by", ":2", "control character");
    assertRefused("#[channel]\n#name=a", "", "no channel");
  }

  private void assertRefused(String text, String line, String reason) {
    assertThatThrownBy(() -> convert(MAIN, text, UTF_8))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll(MAIN + line, reason)
        .hasMessageNotContaining("s3cret");
  }
}
