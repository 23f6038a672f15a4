package org.evencast.cli.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.Testbed.until;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Ordinary tools, used in the ordinary way on an inbox with default settings. */
@Tag("lab")
class ProducersTest {
  private static final String PYTHON = "/usr/bin/python3";

  @RegisterExtension final Testbed bed = new Testbed();

  private Node server;
  private Node client;
  private Path source;

  @BeforeEach
  void prepare() throws IOException {
    server = bed.server().channel("data");
    client = bed.client("north");
    source = bed.directory("source");
  }

  /** Each script leaves in the source directory what the station must end up with. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "for line in head body foot; do echo $line | tee -a a >>$INBOX/a; sleep 1; done",
        "for end in part filepart TMP; do echo x | tee $end >$INBOX/$end.$end; sleep 0.5; mv $INBOX/$end.$end $INBOX/$end; done",
        "tree; rclone --config /dev/null copy . $INBOX",
        "tree; rsync -a ./ $INBOX/",
        "tree; rsync -a --inplace ./ $INBOX/",
        "tree; cp -a . $INBOX",
        "tree; echo \"put -rp * $INBOX\" | sftp -q -b - -D /usr/lib/openssh/sftp-server"
      })
  void givesExactlyTheRightFiles(String script) throws IOException {
    start();

    run(script);

    List<String> names = Testbed.list(source);
    until("every file", () -> Testbed.list(client.incoming("data")).containsAll(names));
    until("an empty inbox", () -> Testbed.list(server.inbox("data")).isEmpty());
    Listing.awaitCount(client, "delivered", names.size());
    assertThat(Listing.field(Listing.files(server), "name"))
        .containsExactlyInAnyOrderElementsOf(names);
    for (String name : names) {
      assertThat(client.incoming("data").resolve(name))
          .hasSameBinaryContentAs(source.resolve(name));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "h5py | h5py.File | f[name] = range(1000) | f.keys()",
        "netCDF4 | netCDF4.Dataset | f.createVariable(name, 'i4')[...] = 7 | f.variables"
      })
  void aFileThatIsReopenedToAppendArrivesWhole(
      String module, String open, String write, String names) throws IOException {
    Files.writeString(
        source.resolve("write.py"),
        """
        import sys, time, %s
        for name in 'abc':
            with %s(sys.argv[1], 'w' if name == 'a' else 'a') as f:
                %s
            time.sleep(0.5)
        """
            .formatted(module, open, write));
    start();

    run(PYTHON + " write.py $INBOX/data.nc");

    Listing.awaitCount(client, "delivered", 1);
    Path file = client.incoming("data").resolve("data.nc");
    assertThat(
            run(
                "%s -c 'import %s; f = %s(\"%s\"); print(*%s)'"
                    .formatted(PYTHON, module, open, file, names)))
        .isEqualTo("a b c\n");
  }

  @Test
  void aProducerThatComesBackTooLateGetsAWarningThatNamesTheSetting() throws IOException {
    Child daemon = server.spawn().awaitReady();
    run("echo head >$INBOX/a");
    Listing.awaitCount(server, "sent", 1);

    run("echo foot >>$INBOX/a");

    daemon.awaitOutput("WARN.* a was written again .* Raise the channel's quiet");
  }

  private void start() throws IOException {
    server.startServer();
    client.startClient();
  }

  /** Returns what the script prints, which must succeed with nothing on its standard error. */
  private String run(String script) throws IOException {
    String tree =
        "tree() { mkdir sub; for n in $(seq 100); do head -c ${n}000 /dev/urandom >$([ $n -le 50 ] || echo sub/)f$n; done; touch -d 2020-01-01 * sub/*; }; ";
    Path errors = bed.directory("logs").resolve("errors");
    ProcessBuilder builder =
        new ProcessBuilder("sh", "-ec", tree + script).directory(source.toFile());
    builder.environment().put("INBOX", server.inbox("data").toString());
    Process process = builder.redirectError(errors.toFile()).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    int status = process.onExit().join().exitValue();
    assertThat(errors).isEmptyFile();
    assertThat(status).isZero();
    return output;
  }
}
