package org.evencast.bench.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Every later version must go on from release 2's database and bucket. Never change the fixture.
 */
@Tag("lab")
class FrozenClusterTest {
  private static final Path FIXTURE =
      Path.of("../cli/src/test/resources/v2/cluster.tar.gz").toAbsolutePath();

  private static final String RESTORE =
      """
      tar -xzf "$0"
      psql -q -v ON_ERROR_STOP=1 -h "$1" -U evencast -f dump.sql evencast
      unset AWS_CA_BUNDLE
      rclone copy --s3-env-auth --s3-provider Minio --s3-endpoint "$2" bucket :s3:products
      """;

  @Test
  void aNodeSendsWhatWasQueued() {
    try (Lab lab = Lab.open();
        Centre centre = new Centre(lab, false)) {
      Daemon station = Daemon.client(lab.host("site")).launch();
      Host host = lab.host("a");
      Map<String, String> environment = new HashMap<>(centre.bucket.minio.clientEnvironment());
      environment.put("PGPASSWORD", centre.database.primary().password());
      host.start(
              environment,
              "sh",
              "-ec",
              RESTORE,
              FIXTURE,
              centre.database.primaryHost().eth0().ipv4(),
              centre.bucket.minio.endpoint())
          .awaitSuccess();

      Daemon node =
          centre.join(Daemon.server(host, Centre.NAME, "rate = '10 Mb/s'").channel("data")).start();
      station.awaitReady();
      assertThat(node.command("queue resume", "--channel", "data").awaitSuccess())
          .contains("Resumed");
      Path incoming = station.incoming("data");
      lab.awaitFiles(
          List.of(
              new WorkloadFile("image", 70_000),
              new WorkloadFile("news/a", 100),
              new WorkloadFile("news/b", 0)),
          incoming);
      lab.awaitArrival(List.of(new WorkloadFile("text", 100_000)), incoming, Lab.PATIENCE);
      assertThat(incoming.resolve("text")).content().startsWith("a line of text\n".repeat(6_000));
    }
  }
}
