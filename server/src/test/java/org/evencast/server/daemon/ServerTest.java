package org.evencast.server.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.evencast.common.host.SystemHost;
import org.evencast.common.net.Addresses;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.core.StationView;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.settings.ServerConfig;
import org.evencast.server.store.FileListing;
import org.evencast.wire.Announcement;
import org.evencast.wire.Description;
import org.evencast.wire.Position;
import org.evencast.wire.Statement;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireWriter;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ServerTest extends Site {
  @Test
  void sendsEverySizeAndNameOnceAndBundlesTheSmall() throws Exception {
    for (int size :
        new int[] {0, 1, 1279, 1280, 1281, 64_000, 64_001, 163_839, 163_840, 163_841, 1_700_000}) {
      offer("sizes/" + size, size);
    }
    offer("Météo/été, 1+1 \"x\".nc", 70_000);
    offer("Météo/petit", 7);
    offer("flood/", 600, 100);
    start("", "");
    assertEachArrivesOnce();
    assertThat(tap.descriptions().size()).isLessThan(100);
    assertThat(filesIn(inbox)).isEmpty();
    until(() -> stored().size() == tap.descriptions().size());
    until(() -> tap.status.passed().file() == offered.size());
    assertThat(listing())
        .hasSize(offered.size())
        .allMatch(file -> file.state().equals("sent") && file.retained());
    assertThat(view().count(QueueCounter.FILES_SENT)).isEqualTo(offered.size());
    assertThat(view().count(ServerCounter.SOURCE_PACKETS)).isEqualTo(tap.sourceSymbols);
  }

  @Test
  void aLoneFileKeepsItsNameAndTimeAndLaterVersionsAreStampedLater() throws Exception {
    start("", "");
    Path old = Files.writeString(inbox.resolve(".old"), "first");
    Files.setLastModifiedTime(old, FileTime.fromMillis(86_400_000));
    Files.move(old, inbox.resolve("report"));
    until(() -> tap.descriptions().size() == 1);
    offer("report", 10);
    until(() -> tap.descriptions().size() == 2);
    List<Description> versions = tap.descriptions();
    assertThat(versions).extracting(Description::name).containsOnly("report");
    assertThat(versions.get(0).modifiedNs()).isEqualTo(86_400_000_000_000L);
    assertThat(versions.get(1).queuedUs()).isGreaterThan(versions.get(0).queuedUs());
  }

  @Test
  @Tag("lab")
  void aBulletinOvertakesALargeFile() throws Exception {
    offer("archive", 30_000_000);
    start("rate = '2 Mb/s'", "");
    until(() -> tap.sourceSymbols > 0);
    offer("bulletin", 1000);
    until(() -> !tap.arrivals().isEmpty());
    assertThat(tap.arrivals()).extracting(Tap.Arrival::name).containsExactly("bulletin");
    assertThat(tap.status.passed()).isEqualTo(Position.START);
  }

  @Test
  void leavesWhatCannotBeSentAndSendsTheRest() throws Exception {
    Files.writeString(
        Files.createDirectories(inbox.resolve("d".repeat(200))).resolve("n".repeat(200)), "long");
    Files.createSymbolicLink(
        inbox.resolve("link"), Files.writeString(directory.resolve("secret"), "x"));
    offer("good", 100);
    start("", "segment-size = 512");
    assertEachArrivesOnce();
    until(() -> view().count(QueueCounter.FILES_REFUSED) == 2);
    assertThat(filesIn(inbox)).hasSize(2);
  }

  @Test
  void aNormChannelSendsNoBundlesAndHearsNacksOnItsGroup() throws Exception {
    offer("f", 20, 100);
    start("", "profile = 'norm'");
    assertEachArrivesOnce();
    assertThat(tap.descriptions()).hasSize(20).noneMatch(Description::isBundle);
    until(
        () -> {
          tap.nack(group.group(), "north", 3);
          return tap.repairs > 0;
        });
    assertThat(view().count(ServerCounter.BAD_PACKETS)).isZero();
  }

  @Test
  void repairsAfterARestartAtTheNackAddressButNotForARefusedStation() throws Exception {
    offer("f", 5000);
    start("", "");
    assertEachArrivesOnce();
    StreamId stream = view().stream();
    stop();
    InetSocketAddress nacks;
    try (DatagramSocket free = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
      nacks = (InetSocketAddress) free.getLocalSocketAddress();
    }
    start(
        "nack-address = '" + Addresses.format(nacks) + "'",
        "[[station]]\nname = 'rogue'\nrepair = false");
    assertThat(view().stream()).isEqualTo(stream);
    until(() -> nacks.equals(tap.status.nackAddress()));
    until(
        () -> {
          tap.nack(nacks, "rogue", 0);
          return get("/metrics").contains("station_limited{channel=\"data\",station=\"rogue\"} 1");
        });
    assertThat(tap.repairs).isZero();
    until(
        () -> {
          tap.nack(nacks, "north", 0);
          return tap.repairs >= 4;
        });
    tap.send(tap.sender, new byte[] {1, 2, 3});
    until(() -> view().count(ServerCounter.BAD_PACKETS) == 1);
    assertThat(view().count(ServerCounter.SOURCE_PACKETS)).isZero();
    assertThat(view().stations()).extracting(StationView::name).contains("north", "rogue");
  }

  @Test
  void signsEveryKindOfStatementOffThePacketLoop() throws Exception {
    Map<Statement, String> threads = new ConcurrentHashMap<>();
    offer("f", 100);
    server =
        Server.start(
            SystemHost.INSTANCE,
            ServerConfig.load(configure("", "")),
            (kind, statement) -> {
              threads.put(kind, Thread.currentThread().getName());
              return new WireWriter()
                  .raw(statement)
                  .field(Statement.SIGNATURE, new byte[64])
                  .toBytes();
            });
    assertEachArrivesOnce();
    until(
        () ->
            threads
                    .keySet()
                    .containsAll(
                        List.of(
                            Statement.DESCRIPTION,
                            Statement.STATUS,
                            Statement.FILE_LIST,
                            Statement.ANNOUNCEMENT))
                && tap.status.passed().object() == 1);
    assertThat(threads.values()).noneMatch(name -> name.startsWith("packets"));
  }

  @Test
  void addsChangesAndRemovesChannelsWhileItRuns() throws Exception {
    offer("f", 10, 100_000);
    start("rate = '500 kb/s'", "");
    until(() -> tap.sourceSymbols > 0);
    String extra =
        "[[channel]]\nname = 'extra'\naddress = '232.254.1.1:%d'\ninbox = 'extra'"
            .formatted(group.group().getPort());
    assertThat(server.apply(ServerConfig.load(configure("", "ttl = 3\n" + extra)))).isEmpty();
    assertEachArrivesOnce();
    until(() -> tap.announcement.channels().size() == 2);
    assertThat(tap.announcement.channels())
        .extracting(Announcement.Channel::source)
        .containsExactly(null, Addresses.parseHost("127.0.0.1"));

    assertThat(server.apply(ServerConfig.load(configure("state = 'other'", ""))))
        .containsExactly("state");
    Files.writeString(directory.resolve("blocked"), "a file");
    ServerConfig broken =
        ServerConfig.load(configure("", extra.replace("inbox = 'extra'", "inbox = 'blocked'")));
    assertThatThrownBy(() -> server.apply(broken)).hasMessageContaining("blocked");
    assertThat(server.snapshot().channels()).hasSize(2);

    assertThat(server.apply(ServerConfig.load(configure("", "")))).isEmpty();
    until(() -> tap.announcement.channels().size() == 1);
    assertThat(get("/metrics")).contains("channel=\"data\"").doesNotContain("extra");
    offer("later", 100);
    assertEachArrivesOnce();
  }

  @Test
  void waitsUnhealthyForAnInterfaceAndKeepsItsQueue() throws Exception {
    offer("f", 3, 100_000);
    Path file = configure("", "");
    server =
        Server.start(
            SystemHost.INSTANCE,
            ServerConfig.load(
                Files.writeString(file, Files.readString(file).replace("\"lo\"", "\"absent0\""))));
    until(() -> view().queue().queued().files() == 3);
    assertThat(get("/health")).contains("absent0 does not exist");
    stop();
    assertThat(listing())
        .extracting(FileListing.File::state)
        .hasSize(3)
        .isSubsetOf("queued", "sending");
    start("", "");
    assertEachArrivesOnce();
  }

  private String get(String path) throws Exception {
    URI uri = URI.create("http://" + Addresses.format(server.httpAddress().orElseThrow()) + path);
    return CatchUpTest.HTTP
        .send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString())
        .body();
  }
}
