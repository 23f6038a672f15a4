package org.evencast.cli.receive;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.evencast.wire.StreamId;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Lists that no honest sender writes. */
class PermissionKeeperTest {
  @TempDir Path directory;

  private Path top;
  private Path outside;
  private PermissionKeeper keeper;

  @BeforeEach
  void makeDirectories() throws IOException {
    top = Files.createDirectory(directory.resolve("top"));
    outside = Files.createDirectory(directory.resolve("outside"));
    keeper = new PermissionKeeper(top, Files.createDirectory(directory.resolve("scratch")));
  }

  @Test
  void neverSetsASetIdOrStickyBit() throws IOException {
    deliver("program");

    begin("7777 shared/", "6755 program");

    assertThat(keeper.finish()).isEmpty();
    assertThat(mode(top.resolve("shared"))).isEqualTo("777");
    assertThat(mode(top.resolve("program"))).isEqualTo("755");
  }

  @Test
  void whileFilesArriveADirectoryIsOpenToItsOwnerAndNobodyElseCanWriteToIt() throws IOException {
    Files.setAttribute(Files.createDirectory(top.resolve("earlier")), "unix:mode", 0500);

    begin("000 closed/", "777 closed/shared/", "500 earlier/");

    assertThat(mode(top.resolve("closed"))).isEqualTo("700");
    assertThat(mode(top.resolve("closed/shared"))).matches("7[0145][0145]");
    assertThat(mode(top.resolve("earlier"))).isEqualTo("700");
    assertThat(keeper.finish()).isEmpty();
    assertThat(mode(top.resolve("closed"))).isEqualTo("0");
    assertThat(mode(top.resolve("earlier"))).isEqualTo("500");
  }

  @Test
  void isNotLedOutOfItsDirectory() throws IOException {
    Path secret =
        Files.setAttribute(Files.createFile(outside.resolve("secret")), "unix:mode", 0600);
    Files.setAttribute(outside, "unix:mode", 0700);
    Files.setAttribute(top, "unix:mode", 0700);
    Files.createSymbolicLink(top.resolve("link"), outside);
    Files.createSymbolicLink(top.resolve("swapped"), secret);
    List<String> files = List.of("swapped", "link/secret", "../outside/secret", secret.toString());
    files.forEach(keeper::delivered);
    List<String> lines = new ArrayList<>(files.stream().map(name -> "777 " + name).toList());
    for (String name :
        List.of("link", "link/new", "..", ".", "../outside/new", outside + "/new", ".evencast-1")) {
      lines.add("777 " + name + "/");
    }

    begin(lines.toArray(String[]::new));

    assertThat(keeper.finish())
        .hasSameSizeAs(lines)
        .anyMatch(problem -> problem.contains("symbolic link"));
    assertThat(outside.toFile().list()).containsExactly("secret");
    assertThat(top.toFile().list()).containsExactlyInAnyOrder("link", "swapped");
    assertThat(List.of(mode(secret), mode(outside), mode(top)))
        .containsExactly("600", "700", "700");
  }

  @Test
  void leavesAloneAFileThatThisTransferDidNotBring() throws IOException {
    Files.setAttribute(Files.createFile(top.resolve("own")), "unix:mode", 0600);

    begin("666 own", "666 lost");

    assertThat(keeper.finish()).isEmpty();
    assertThat(mode(top.resolve("own"))).isEqualTo("600");
    assertThat(top.resolve("lost")).doesNotExist();
  }

  @Test
  void saysWhatItCouldNotDo() throws IOException {
    deliver("file");

    begin("755 file/", "755 made/", "rwx nonsense/");

    assertThat(keeper.finish())
        .hasSize(2)
        .anyMatch(problem -> problem.startsWith("file ("))
        .anyMatch(problem -> problem.contains("malformed"));
    assertThat(top.resolve("made")).isDirectory();
  }

  private void deliver(String name) throws IOException {
    Files.createFile(top.resolve(name));
    keeper.delivered(name);
  }

  private void begin(String... lines) throws IOException {
    keeper.begin(
        new StreamId("sender", "send", 1), Files.write(directory.resolve("list"), List.of(lines)));
  }

  private static String mode(Path path) throws IOException {
    return Integer.toOctalString((int) Files.getAttribute(path, "unix:mode") & 07777);
  }
}
