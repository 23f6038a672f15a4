package org.evencast.bench.forward;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.report.Findings;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.wire.Sha256;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Forwards to a real MinIO and a real mosquitto, which the tests share. */
@Tag("lab")
class ForwardLabTest {
  private static final String PATH =
      Path.of("../.ci/venv/bin").toAbsolutePath() + ":" + System.getenv("PATH");

  private static final String FORWARD = "[[subscribe.forward]]";

  private static Lab lab;
  private static Archive archive;
  private static Mosquitto broker;
  private static Daemon server;

  @BeforeAll
  static void start() {
    lab = Lab.open();
    server = ForwardCase.server(lab).channel("wis").launch();
    archive = new Archive(lab);
    broker = new Mosquitto(lab);
    server.awaitReady();
  }

  @AfterAll
  static void stop() {
    lab.close();
  }

  @Test
  void everyFileIsUploadedAndAnnouncedThroughAnOutageAndKills() {
    ForwardCase forward = new ForwardCase();
    forward.count = 200;
    forward.outage = Duration.ZERO;
    Findings findings = new Findings();

    forward.run(server, archive, broker, findings);

    assertThat(findings.unmet()).isEmpty();
  }

  @Test
  void pywisPubsubVerifiesAFileAndItsUpdateWhileOtherForwardsSayWhyTheyFail() throws IOException {
    Host consumer = lab.host("consumer");
    Files.writeString(
        consumer.directory().resolve("pywis.yml"),
        """
        broker: mqtt://%s:%s@%s:1883
        subscribe_topics: [origin/wis]
        verify_data: true
        storage: {type: fs, options: {basedir: data, filepath: data_id}}
        """
            .formatted(Mosquitto.USER, broker.password, broker.address()));
    Job pywis =
        consumer.start(
            Map.of("no_proxy", "*", "PATH", PATH),
            "pywis-pubsub",
            "subscribe",
            "-c",
            "pywis.yml",
            "-d",
            "-v",
            "DEBUG");
    String login = Mosquitto.USER + ":" + broker.password + "@" + broker.address();
    Host site = lab.host("library");
    Files.writeString(site.directory().resolve("password"), broker.password + "\r\n");
    Daemon station =
        ForwardCase.station(site, "wis", archive, broker)
            .section(FORWARD, "to = 'mqtts://" + login + "/origin/untrusted'")
            .section(FORWARD, "to = 'mqtt://nobody:wrong@" + broker.address() + "/origin/a'")
            .section(
                FORWARD,
                "to = 'mqtt://" + broker.address() + "/denied'",
                "user = '" + Mosquitto.USER + "'",
                "password-file = 'password'",
                "retry = '0 s'")
            .start();
    station.job().awaitLine("Joined channel");
    pywis.awaitLine("Received SUBACK");

    Path downloads = consumer.directory("data/products/wis");
    for (long size : List.of(300_000L, 0L)) {
      WorkloadFile file = new WorkloadFile("sub/A_b,c+d 100%.bufr", size);
      lab.awaitFiles(server.submit("wis", List.of(file)), downloads);
    }

    assertThat(pywis.log()).contains("Data verification passed", "Update specified");
    assertThat(
            site.run(
                "curl -sSI --noproxy '*' " + archive.url() + "/wis/sub/A_b%2Cc%2Bd%20100%25.bufr"))
        .containsIgnoringCase("x-amz-meta-sha256: " + Sha256.of(Sha256.newDigest().digest()).hex());
    for (String cause :
        List.of(
            "certificate not trusted",
            "it refuses the user or the password",
            "failed for 2 files (the last failure: "
                + broker.address()
                + ":1883 refused the message: not authorized)")) {
      lab.await(cause, () -> station.get("/health").contains(cause));
    }
    assertThat(station.get("/status.json") + station.job().log()).doesNotContain(broker.password);
    assertThat(station.job().stop()).isZero();
  }
}
