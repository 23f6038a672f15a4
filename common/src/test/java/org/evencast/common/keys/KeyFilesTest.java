package org.evencast.common.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyFilesTest {
  @TempDir Path directory;

  private final OwnKey key = OwnKey.generate(KeyType.SERVER);

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE"})
  void readsFilesAsOtherEditorsSaveThem(String charset) throws IOException {
    Path own = directory.resolve("hub.key");
    Path shared = KeyFiles.create(own, key);
    for (Path file : List.of(own, shared)) {
      Files.writeString(
          file,
          "\ufeff# München\r\n\r\n  " + Files.readString(file).replace("\n", " \r\n"),
          Charset.forName(charset));
    }

    assertThat(KeyFiles.readPrivate(own, KeyType.SERVER).identity()).isEqualTo(key.identity());
    assertThat(KeyFiles.trusted("hub.pub", directory::resolve)).containsExactly(key.identity());
    assertThat(KeyFiles.trusted(key.identity().text() + " hub", directory::resolve))
        .containsExactly(key.identity());
  }

  @Test
  void namesEachMistakeWithoutQuotingAKey() throws IOException {
    Path own = directory.resolve("hub.key");
    Path shared = KeyFiles.create(own, key);
    String text = Files.readString(own);

    assertThatThrownBy(() -> KeyFiles.readPrivate(own, KeyType.STATION))
        .hasMessageContaining("a server's key, where a station's is needed");
    assertThatThrownBy(() -> KeyFiles.readPrivate(shared, KeyType.SERVER))
        .hasMessageContaining("not a private key file");
    assertThatThrownBy(() -> KeyFiles.trusted("hub.key", directory::resolve))
        .hasMessageContaining("give its .pub file");
    assertThatThrownBy(() -> KeyFiles.trusted(text, directory::resolve))
        .hasMessage("give the path of a key file here, not its content");
    String mixed =
        text.replace(key.identity().text(), OwnKey.generate(KeyType.SERVER).identity().text());
    assertThatThrownBy(() -> KeyFiles.parsePrivate(mixed, KeyType.SERVER))
        .hasMessage("this private key is damaged");
    Files.setPosixFilePermissions(own, PosixFilePermissions.fromString("rw-r--r--"));
    assertThatThrownBy(() -> KeyFiles.readPrivate(own, KeyType.SERVER))
        .hasMessageContaining("chmod 600");
  }
}
