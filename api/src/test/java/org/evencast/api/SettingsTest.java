package org.evencast.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.nio.file.Path;
import org.evencast.server.settings.ChannelConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  @TempDir Path root;

  @ParameterizedTest
  @ValueSource(strings = {"239.1.1.1:4701", "[ff15::77:2]:4701", "198.51.100.10@232.1.1.1:4701"})
  void readsOneUriForBothEnds(String group) {
    Settings settings =
        uri("evencast://" + group + "?interface=lo&rate=5M&nack=false&directory=a+b%22/%7Bday%7D");

    ChannelConfig channel = settings.server().channels().get(0);
    assertThat(channel.name()).isEqualTo("files");
    assertThat(channel.inbox()).isEqualTo(root.resolve("outgoing"));
    assertThat(channel.destination().address()).hasToString(group);
    assertThat(settings.server().http()).isNull();
    assertThat(settings.client().nack()).isFalse();
    assertThat(settings.client().subscriptions().all().get(0).base())
        .isEqualTo(root.resolve("a+b\""));
    assertThat(settings.client().state()).isNotEqualTo(settings.server().state());
  }

  @ParameterizedTest
  @CsvSource({
    "http://239.1.1.1:1, write it like",
    "evencast:news, write it like",
    "evencast://239.1.1.1:1?rat=5M, '\"rat\" is not one of interface, rate'",
    "evencast://239.1.1.1:1?rate, give rate exactly one value",
    "evencast://239.1.1.1:1?rate=1M&rate=2M, give rate exactly one value",
    "evencast://239.1.1.1:1?interface=lo, rate: this key is required",
    "evencast://239.1.1.1:1?interface=lo&rate=5M%0Akey=x, rate: this value holds a control",
    "evencast://10.1.1.1:1?interface=lo&rate=5M, address: 10.1.1.1 is not a multicast group"
  })
  void namesTheUriAndItsFault(String uri, String fault) {
    assertThatThrownBy(() -> uri(uri).server())
        .isInstanceOf(SettingsException.class)
        .hasMessageStartingWith(uri + ": " + fault);
  }

  @Test
  void namesTheLineOfAFaultAndRefusesANewerFormat() {
    assertThatThrownBy(() -> Sender.start(Settings.fromText("\nrate = 'fast'", root)))
        .isInstanceOf(SettingsException.class)
        .hasMessageStartingWith("line 2: rate: ");
    assertThatThrownBy(() -> Receiver.start(Settings.fromText("version = 2", root)))
        .hasMessageContaining("upgrade");
    assertThatThrownBy(() -> Receiver.start(Settings.fromFile(root.resolve("absent"))))
        .isInstanceOf(SettingsException.class)
        .hasMessageEndingWith("absent: no such file");
    assertThat(root).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "../up", "/root", "a//b", ".hidden", "a/b.tmp", "new\nline"})
  void anInboxRefusesANameThatCannotTravel(String name) {
    Inbox inbox = Inbox.of(uri("evencast://239.1.1.1:1/news?interface=lo&rate=5M"), "news");

    assertThatThrownBy(() -> inbox.queue(name, new byte[1]))
        .isInstanceOf(IllegalArgumentException.class);
    assertThat(root).isEmptyDirectory();
  }

  private Settings uri(String text) {
    return Settings.fromUri(URI.create(text), root);
  }
}
