package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.evencast.cli.tellicast.TellicastConversion;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FromTellicastTest {
  @RegisterExtension final Testbed bed = new Testbed();

  @Test
  @Tag("lab")
  void anImportedStationIsActiveOnceItHearsAServerAndFillsItsOldDirectory() throws IOException {
    Path station = bed.directory("station");
    Files.writeString(
        station.resolve("recv-channels.ini"), "[EPS-*]\r\ntarget_directory=received\\eps\r\n");
    String main =
        "[announcement_channel]\naddress=%s\n[parameters]\ninterface_address=127.0.0.1\n[shell]\nport=0";
    String toml =
        TellicastConversion.convert(
            Files.writeString(station.resolve("recv.ini"), main.formatted(bed.announce())),
            null,
            null);
    Child client =
        bed.evencast("client", "-c", Files.writeString(station.resolve("client.toml"), toml));
    client.awaitReady();
    assertThat(client.output()).doesNotContain("Receiver active");

    Node server = bed.server().channel("EPS-10");
    server.startServer();
    bed.awaitFiles(
        server.submit("EPS-10", List.of(new WorkloadFile("orbit", 100_000))),
        station.resolve("received/eps"));
    assertThat(client.output()).containsOnlyOnce("Receiver active");
  }
}
