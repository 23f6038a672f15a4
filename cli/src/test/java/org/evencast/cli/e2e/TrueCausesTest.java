package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.cli.e2e.Keyed.key;
import static org.evencast.cli.e2e.Keyed.keygen;
import static org.evencast.cli.e2e.Keyed.trust;
import static org.evencast.cli.e2e.Listing.numbered;
import static org.evencast.cli.e2e.Testbed.until;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import org.evencast.client.daemon.Client;
import org.evencast.client.daemon.ClientOptions;
import org.evencast.client.ledger.CauseTexts;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What health and the ledger say is what has happened. */
class TrueCausesTest {
  @RegisterExtension final Testbed bed = new Testbed();

  @Test
  @Tag("lab")
  void aOneWayStationThatWasDownSaysSoWithTheTimes() throws IOException {
    Node server = bed.server().channel("data");
    server.startServer();
    Node client = bed.client("north", "nack = false");
    AtomicBoolean deaf = new AtomicBoolean();
    ClientOptions options = new ClientOptions().induceLoss(deaf::get);
    Client first = client.startClient(options);
    bed.awaitFiles(server.submit("data", numbered("before", 1, 1000)), client.incoming("data"));
    first.close();
    server.submit("data", numbered("down", 3, 70_000));
    Listing.awaitCount(server, "sent", 4);

    client.startClient(options);
    Listing.awaitCount(client, "pending", 3);
    deaf.set(true);
    server.submit("data", numbered("deaf", 2, 70_000));
    Listing.awaitCount(server, "sent", 6);
    deaf.set(false);

    Listing.awaitCount(client, "lost", 5);
    for (JsonNode lost : Listing.files(client, "--state", "lost")) {
      assertThat(lost.get("cause").asText())
          .matches(
              lost.get("number").asInt() < 4
                  ? "the station was not running from \\S+Z to \\S+Z"
                  : CauseTexts.PACKET_LOSS);
    }
  }

  @Test
  void aPathThatPassesOnlyShortPacketsIsReportedUntilItIsMended() throws IOException {
    String sent = bed.newGroup();
    String received = bed.newGroup();
    Tap upstream = bed.keep(new Tap(sent));
    Tap downstream = bed.keep(new Tap(received));
    Node server = bed.server("rate = '2 Mb/s'").channel("data", "address = '" + sent + "'");
    Node client =
        bed.client("north", "nack = false").subscribe("data", "address = '" + received + "'");
    server.startServer();
    Client station = client.startClient();
    server.submit("data", numbered("big", 1, 30_000_000));

    until(
        "the alarm",
        () -> {
          downstream.play(upstream.take().stream().filter(packet -> packet.length < 1200).toList());
          return station.problems().toString().contains("MTU");
        });
    until(
        "its end",
        () -> {
          downstream.play(upstream.take());
          return station.problems().isEmpty();
        });
  }

  @Test
  @Tag("lab")
  void aRestrictedChannelIsAFaultOnlyForAStationThatNamesItOrHadIt() throws IOException {
    String hub = keygen(bed, "hub");
    String former = keygen(bed, "former", "--station");
    Path stations = bed.directory("stations");
    Files.copy(Path.of(former + ".pub"), stations.resolve("former.pub"));
    Node server =
        bed.server(key(hub)).channel("paid", "stations = '" + stations + "'", "key-notice = '1 s'");
    server.startServer();
    Client byChance = bed.client("by-chance", trust(hub)).startClient();
    Client byName = bed.client("by-name", trust(hub)).subscribe("paid").startClient();
    Node had = bed.client("former", trust(hub), key(former));
    Client removed = had.startClient();
    bed.awaitFiles(server.submit("paid", numbered("f", 1, 1000)), had.incoming("paid"));

    Files.delete(stations.resolve("former.pub"));

    Keyed.awaitTrouble(byName, "it is restricted");
    Keyed.awaitTrouble(removed, "it is restricted");
    assertThat(byChance.snapshot().joined()).singleElement().matches(group -> !group.entitled());
    assertThat(byChance.problems()).isEmpty();
  }

  @Test
  void checkWarnsOfSettingsThatWillNotDoWhatWasMeant() throws IOException {
    Node client =
        bed.client("north", "announce = '232.1.1.1:4700'")
            .subscribe("c5", "include = 'a*'")
            .subscribe("c5*", "include = 'b*'");
    Node careful =
        bed.client("south", "announce = '198.51.100.1@232.1.1.1:4700'")
            .subscribe("c5", "include = 'a*'")
            .subscribe("*");

    assertThat(Listing.run("check", client).out())
        .contains(
            "warning: 232.1.1.1:4700 is a source-specific group",
            "warning: c5 takes the channels that c5* matches");
    assertThat(Listing.run("check", careful).out())
        .contains("is valid")
        .doesNotContain("source-specific", "takes the channels");
  }

  @Test
  void smallFilesOnAThinChannelArriveOneAfterAnother() throws IOException {
    Node server = bed.server().channel("data", "max-rate = '46 kb/s'");
    Node client = bed.client("north", "start = 'oldest'");
    server.submit("data", numbered("f", 150, 2000));
    server.startServer();
    client.startClient();

    until("the first files", () -> !Testbed.list(client.incoming("data")).isEmpty());

    assertThat(Testbed.list(client.incoming("data"))).hasSizeLessThan(30);
  }
}
