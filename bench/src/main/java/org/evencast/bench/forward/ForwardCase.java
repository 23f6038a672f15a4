package org.evencast.bench.forward;

import static org.evencast.bench.lab.LabException.attempt;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.evencast.bench.cases.Case;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.cli.demo.LocalMinio;
import org.evencast.probe.workload.GeneratedContent;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.wire.Sha256;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * A station uploads and announces a steady flow of files, and its retention removes each as soon as
 * it may. After a fifth of them the bucket and the broker go down. The station is killed during
 * that outage, and again while it works off its backlog.
 */
@Command(
    name = "forward",
    description = "A station's bucket and broker are down for a while, and it is killed meanwhile.")
public final class ForwardCase extends Case {
  private static final ObjectMapper JSON = new ObjectMapper();

  @Option(names = "--files", description = "How many. One is large enough to go in parts.")
  int count = 5000;

  @Option(
      names = "--outage",
      description = "How long the bucket and the broker are down, at least.")
  Duration outage = Duration.ofMinutes(1);

  @Override
  protected void run(Lab lab, Findings findings) {
    try (Archive archive = new Archive(lab)) {
      run(server(lab).start(), archive, new Mosquitto(lab), findings);
    }
  }

  static Daemon server(Lab lab) {
    return Daemon.server(lab.host("hub"), "rate = '200 Mb/s'").channel(CHANNEL);
  }

  /** A station that forwards to both, over TLS to the broker. Start it after any further tables. */
  static Daemon station(
      Host host, String channel, Archive archive, Mosquitto broker, String... subscription) {
    Daemon station =
        Daemon.client(host)
            .subscribe(channel, subscription)
            .section(
                "[[subscribe.forward]]",
                "to = 's3://" + LocalMinio.BUCKET + "/{channel}'",
                "endpoint = '" + archive.minio.endpoint() + "'")
            .section(
                "[[subscribe.forward]]",
                "to = 'mqtts://%s:%s@%s/origin/{channel}'"
                    .formatted(Mosquitto.USER, broker.password, broker.address()),
                "ca = '" + broker.tls.certificate() + "'",
                "base-url = '" + archive.url() + "/{channel}'");
    archive.minio.clientEnvironment().forEach(station::environment);
    return station;
  }

  void run(Daemon server, Archive archive, Mosquitto broker, Findings findings) {
    Lab lab = server.host().lab();
    Job subscriber = broker.subscribe("counter");

    Daemon station =
        station(lab.host("site"), CHANNEL, archive, broker, "retain-size = '1 B'").start();

    station.job().awaitLine("Joined channel");
    List<WorkloadFile> files = files();
    int fifth = count / 5;
    server.submit(CHANNEL, files.subList(0, fifth));
    lab.await("the first announcements", () -> messages(subscriber).size() >= fifth / 2);

    archive.close();
    broker.job().stop();
    long downNs = System.nanoTime();
    server.submit(CHANNEL, files.subList(fifth, 3 * fifth));
    lab.await("a backlog", () -> station.metric("outbox_waiting_files", "s3:") > fifth);
    lab.await("the alarm", () -> station.get("/health").contains("the files wait for it"));
    String told = everythingTold(station);
    server.submit(CHANNEL, files.subList(3 * fifth, 4 * fifth));
    station.job().kill();
    server.submit(CHANNEL, files.subList(4 * fifth, count));
    station.start();
    lab.awaitArrival(files.subList(fifth, count), station.incoming(CHANNEL), Lab.PATIENCE);
    findings.note("files received during the outage, and kept", count - fifth);
    Lab.pause(outage.minusNanos(System.nanoTime() - downNs));

    findings.note("the outage, s", (System.nanoTime() - downNs) / 1e9);
    long upNs = System.nanoTime();
    broker.start();
    archive.start();
    lab.await("the backlog to shrink", () -> messages(subscriber).size() > 2 * fifth);
    told += everythingTold(station);
    station.job().kill();
    station.start();
    lab.await("an empty outbox", () -> station.metric("outbox_waiting_files") == 0);
    lab.await("retention", () -> Trees.list(station.incoming(CHANNEL)).isEmpty());
    findings.note("from its end to an empty outbox, s", (System.nanoTime() - upNs) / 1e9);
    lab.await("the subscriber", () -> byName(messages(subscriber)).size() >= count);

    check(files, messages(subscriber), archive, findings);
    findings.equal("health", station.get("/health").strip(), "ok");
    told += everythingTold(station);
    findings.equal(
        "a secret is in the log or on a page",
        told.contains(broker.password) || told.contains(archive.minio.secretKey()),
        false);
    station.job().stop();
    subscriber.stop();
  }

  /** Downloads each file by the link in its message, and compares it with what was sent. */
  private void check(
      List<WorkloadFile> files, List<JsonNode> messages, Archive archive, Findings findings) {
    Map<String, JsonNode> byName = byName(messages);
    Path downloads = archive.host.directory("downloads");
    List<String> requests = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      JsonNode message = byName.get(files.get(i).name());
      if (message != null) {
        requests.add("url = " + message.at("/links/0/href") + "\noutput = downloads/" + i);
      }
    }
    attempt(() -> Files.write(archive.host.directory().resolve("requests"), requests));
    archive.host.run("curl -gsS --noproxy '*' -K requests");
    int whole = 0;
    int hashed = 0;
    for (int i = 0; i < count; i++) {
      WorkloadFile file = files.get(i);
      Path copy = downloads.resolve(Integer.toString(i));
      JsonNode message = byName.get(file.name());
      if (message != null && attempt(() -> GeneratedContent.matches(file, copy))) {
        whole++;
        byte[] digest = Sha256.newDigest().digest(attempt(() -> Files.readAllBytes(copy)));
        String stated = message.at("/properties/integrity/value").asText();
        hashed += stated.equals(Base64.getEncoder().encodeToString(digest)) ? 1 : 0;
      }
    }
    findings.equal("files in the bucket, byte for byte", whole, count);
    findings.equal("files announced with their true hash", hashed, count);
    findings.note("messages that came twice", messages.size() - byName.size());
    findings.equal(
        "distinct ids",
        (int) messages.stream().map(one -> one.get("id")).distinct().count(),
        count);
  }

  private List<WorkloadFile> files() {
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                new WorkloadFile(
                    "W_XX-EUMETSAT-Darmstadt,IMG+SAT,MTI1+FCI %d#%d.nc".formatted(i, i % 7),
                    i == count / 2 ? 20_000_000 : i % 4 == 0 ? 150_000 : 1000))
        .toList();
  }

  private static String everythingTold(Daemon station) {
    return station.get("/health")
        + station.get("/status.json")
        + station.get("/metrics")
        + station.job().log();
  }

  private static List<JsonNode> messages(Job subscriber) {
    return subscriber
        .log()
        .lines()
        .filter(line -> line.startsWith("{") && line.endsWith("}]}"))
        .map(line -> attempt(() -> JSON.readTree(line)))
        .toList();
  }

  private static Map<String, JsonNode> byName(List<JsonNode> messages) {
    Map<String, JsonNode> byName = new HashMap<>();
    for (JsonNode message : messages) {
      String id = message.at("/properties/data_id").asText();
      byName.put(id.substring(id.lastIndexOf('/') + 1), message);
    }
    return byName;
  }
}
