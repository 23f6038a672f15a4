package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.evencast.client.ledger.CauseTexts;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code send --preserve}, and what each kind of receiver makes of it. */
@Tag("lab")
class PreserveTest {
  /** Each name with its mode, outermost first. */
  private static final List<String> TREE =
      List.of(
          "750 tree/",
          "700 tree/empty/",
          "775 tree/empty/Météo/",
          "555 tree/read-only/",
          "500 tree/read-only/inner/",
          "400 tree/read-only/inner/large",
          "444 tree/read-only/small",
          "755 tree/run",
          "600 tree/secret");

  @RegisterExtension final Testbed bed = new Testbed();

  private String group;
  private Path in;
  private Path out;

  @BeforeEach
  void makeTree() throws IOException {
    group = bed.newGroup();
    in = bed.directory("in");
    out = bed.directory("out");
    for (String line : TREE) {
      Path path = in.resolve(line.substring(4));
      if (line.endsWith("/")) {
        Files.createDirectory(path);
      } else {
        Files.writeString(path, line.repeat(line.endsWith("large") ? 10_000 : 1));
      }
    }
    for (String line : TREE) {
      Files.setAttribute(
          in.resolve(line.substring(4)), "unix:mode", Integer.parseInt(line.substring(0, 3), 8));
    }
    Files.setAttribute(in.resolve("tree/run"), "unix:mode", 06755);
    Files.setAttribute(in.resolve("tree/empty"), "unix:mode", 03700);
  }

  @Test
  void keepsPermissionsAndEmptyDirectoriesAlsoIntoAReadOnlyTreeFromBefore() throws IOException {
    for (String version : List.of("first", "second")) {
      Files.writeString(in.resolve("tree/read-only/small"), version);
      Child receive = receiveWithoutPrivilege(version);

      Child send = send("--preserve", "--compress");

      assertThat(receive.awaitExit()).isZero();
      assertThat(send.awaitExit()).isZero();
      assertThat(describe(out)).containsExactlyInAnyOrderElementsOf(TREE);
      assertThat(out.resolve("tree/read-only/small")).hasContent(version);
      assertThat(out.resolve("tree/read-only/inner/large"))
          .hasSameBinaryContentAs(in.resolve("tree/read-only/inner/large"));
      assertThat(send.output()).contains("Sent 4 of 4 files");
      assertThat(receive.output()).contains("Received 4 files");
    }
  }

  @Test
  void aReceiverMayDeclineAndMayInsist() throws IOException {
    Child declining = receive(Release.CURRENT, "--no-preserve");
    assertThat(send("--preserve").awaitExit()).isZero();
    assertThat(declining.awaitExit()).isZero();
    assertThat(declining.output()).contains("Left out, as asked");
    assertOnlyPlainFilesIn(out);

    Child insisting = receive(Release.CURRENT, "--preserve");
    assertThat(send().awaitExit()).isZero();
    assertThat(insisting.awaitExit()).isEqualTo(1);
    assertThat(insisting.output()).contains("give 'send' --preserve too");
    assertOnlyPlainFilesIn(out);
  }

  @Test
  void releaseOneGetsTheFilesAndSaysThatTheListIsMissing() throws IOException {
    Child receive = receive(Release.ONE);

    send("--preserve");

    assertThat(receive.awaitExit()).isEqualTo(1);
    assertThat(receive.output()).contains("Missing: .evencast-permissions", "Received 4 files");
    assertOnlyPlainFilesIn(out);
  }

  @Test
  void aServicesStationKeepsItsOwnModesAndRecordsTheListAsLost() throws IOException {
    Node station =
        bed.client("north", "announce = []").subscribe("send", "address = '" + group + "'");
    station.startClient();

    assertThat(send("--preserve").awaitExit()).isEqualTo(1);

    Listing.awaitCount(station, "delivered", 4);
    assertThat(Listing.field(Listing.files(station, "--state", "lost"), "cause"))
        .containsExactly(CauseTexts.PERMISSIONS_REFUSED);
    assertOnlyPlainFilesIn(station.incoming("send"));
  }

  @Test
  void sendRefusesWhatCouldNotBePreserved() throws IOException {
    Child stock = send("--preserve", "--profile", "norm");
    Files.createDirectory(in.resolve("tree/bad\tname"));
    Child badName = send("--preserve");

    assertThat(stock.awaitExit()).isEqualTo(2);
    assertThat(stock.output()).contains("cannot follow --preserve");
    assertThat(badName.awaitExit()).isEqualTo(1);
    assertThat(badName.output()).containsPattern("not sent: .*control character");
  }

  private void assertOnlyPlainFilesIn(Path directory) throws IOException {
    Path usual = Files.createFile(bed.directory("usual").resolve("file"));
    assertThat(Testbed.list(directory))
        .containsExactly(
            "tree/read-only/inner/large", "tree/read-only/small", "tree/run", "tree/secret")
        .allSatisfy(name -> assertThat(mode(directory.resolve(name))).isEqualTo(mode(usual)));
    assertThat(directory.resolve("tree/empty")).doesNotExist();
    Files.delete(usual);
  }

  private Child send(String... options) throws IOException {
    List<Object> words =
        new ArrayList<>(
            List.of("send", in.resolve("tree"), "--to", group, "-i", "lo", "--rate", "20Mb/s"));
    words.addAll(List.of(options));
    return bed.evencast(Release.CURRENT, words);
  }

  private Child receive(Release release, String... options) throws IOException {
    return bed.evencast(release, receiveArguments(options)).awaitReady();
  }

  /** Root may write to any directory, so this one is without that power. */
  private Child receiveWithoutPrivilege(String run) throws IOException {
    List<String> wrapper = List.of("setpriv", "--bounding-set=-all", "--inh-caps=-all");
    Path log = bed.directory("logs").resolve(run + ".log");
    return bed.keep(
            new Child(
                wrapper, Release.CURRENT.program(), bed.directory(""), log, receiveArguments()))
        .awaitReady();
  }

  private List<String> receiveArguments(String... options) {
    List<String> words =
        new ArrayList<>(List.of("receive", out.toString(), "--from", group, "-i", "lo"));
    words.addAll(List.of(options));
    return words;
  }

  private static List<String> describe(Path top) throws IOException {
    List<String> lines = new ArrayList<>();
    try (Stream<Path> tree = Files.walk(top)) {
      for (Path path : tree.skip(1).toList()) {
        lines.add(mode(path) + " " + top.relativize(path) + (Files.isDirectory(path) ? "/" : ""));
      }
    }
    return lines;
  }

  private static String mode(Path path) throws IOException {
    return Integer.toOctalString((int) Files.getAttribute(path, "unix:mode") & 07777);
  }
}
