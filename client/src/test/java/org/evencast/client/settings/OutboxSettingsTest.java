package org.evencast.client.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.evencast.common.broker.BrokerAddress;
import org.evencast.common.config.ConfigException;
import org.evencast.common.config.ConfigFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutboxSettingsTest {
  private static final String SECRET = "hunter2";

  private static List<HandoffTarget> forwards(String... tables) {
    String text =
        "interface = 'lo'\nannounce = '239.255.0.1:4700'\n[[subscribe]]\nchannel = '*'\ndirectory = 'in'\n";
    for (String table : tables) {
      text += "[[subscribe.forward]]\n" + table.replace("; ", "\n") + "\n";
    }
    return ClientSettings.read(ConfigFile.parse(text, Path.of("/etc/client.toml")))
        .subscriptions()
        .all()
        .get(0)
        .handling()
        .targets();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          to = 's3://archive'                                | s3://archive
          to = ' S3://archive//{channel}/{year}/ '           | s3://archive/{channel}/{year}
          to = 's3://archive'; endpoint = 'http://m:9000/'   | s3://archive at http://m:9000
          to = 'mqtt://[::1]:1884/a/{server}'                | mqtt://[::1]:1884/a/{server}
          to = 'MQTTS://me:hunter2@broker:8883/a'            | mqtts://broker/a
          to = 'mqtt://me:p@ss/hunter2@broker/a'             | mqtt://broker/a
          to = 'mqtt://b/a'; user = 'me'; password = 'hunter2' | mqtt://b/a
          """)
  void namesATargetWithoutItsSecrets(String table, String name) {
    HandoffTarget target = forwards(table).get(0);

    assertThat(target.name()).isEqualTo(name);
    assertThat(target.toString()).doesNotContain(SECRET);
  }

  @Test
  void readsALoginFromTheUrlAndFilesFromBesideTheSettings() {
    BrokerTarget target =
        (BrokerTarget) forwards("to = 'mqtts://a%40b:p+%20%25@broker/t'; ca = 'ca.pem'").get(0);

    assertThat(target.broker())
        .isEqualTo(
            new BrokerAddress("broker", 8883, true, Path.of("/etc/ca.pem"), "a@b", "p+ %", null));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          to = 'https://me:hunter2@host/a'                   | must begin with s3://
          to = 's3://me:hunter2@archive/a'                   | a bucket's name
          to = 's3://archive/../b'                           | cannot have . or ..
          to = 's3://archive/{name}'                         | braces must hold a field
          to = 's3://archive/{channel'                       | braces must hold a field
          to = 's3://archive'; endpoint = 'http://me:hunter2@m' | with no credentials
          to = 's3://archive'; base-url = 'http://a'         | unknown key
          to = 'mqtt://me:hunter2@broker'                    | write this like
          to = 'mqtt://me:12/hunter2@broker'                 | write this like
          to = 'mqtt://me:hunter2%@broker/a'                 | as %25
          to = 'mqtt://broker/a?password=hunter2'            | takes no options
          to = 'mqtt://broker:70000/a'                       | from 1 to 65535
          to = 'mqtt://broker/a/+/b'                         | has no + or #
          to = 'mqtt://broker/a'; password = 'hunter2'       | needs a user
          to = 'mqtt://me:hunter2@b/a'; password = 'x'       | has one already
          to = 'mqtt://broker/a'; ca = 'ca.pem'              | uses TLS
          to = 'mqtt://broker/a'; base-url = 's3://archive'  | http, https, ftp or sftp
          to = 'mqtt://b/a'; base-url = 'http://me:hunter2@h' | with no user
          to = 'mqtt://b/a'; base-url = 'http://h/a b'       | percent-encoded
          to = 'mqtt://broker/a'; base-directory = 'in'      | needs the base-url
          """)
  void refusesAMistakeAndQuotesNoSecret(String table, String message) {
    assertThatThrownBy(() -> forwards(table))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining(SECRET);
  }

  @Test
  void refusesTheSameForwardTwice() {
    assertThatThrownBy(() -> forwards("to = 's3://archive/a'", "to = 's3://archive/a/'"))
        .hasMessageContaining("forwards there already");
  }
}
