package org.evencast.bench.status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.bench.status.StatusPageTest.SERVER_PAGE;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.evencast.bench.lab.Browser;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Nic;
import org.evencast.client.status.ClientAnswers;
import org.evencast.probe.workload.WorkloadFile;

/**
 * A real station that is idle, cut off, paused and lossy in turn, and what both pages say of it.
 */
final class TroubledStation {
  /** The server must retain its files too briefly for repair after an outage. */
  static final String CHANNEL = "seviri";

  private static final String NAME = "south";
  private static final String FIRST_FILE = "#files tbody td";
  private static final String ONLY_FILE = "#files tbody tr:only-child";
  private static final String STATION = "#stations tbody tr";
  private static final String STATION_FIELD = "#files input[list]";
  private static final String MORE = "#files .pager button";
  private static final int BEFORE = 12;
  private static final int LOST = 5;

  private final Lab lab;
  private final Daemon server;
  private final Daemon station;
  private final Nic nic;
  private final String page;
  private List<Nic.Fault> outage;

  /** The latest command. Each runs while the test looks at something else. */
  private Job command;

  private int submitted;

  TroubledStation(Lab lab, Daemon server) {
    this.lab = lab;
    this.server = server;
    station =
        Daemon.client(
                lab.host(NAME),
                "name = '" + NAME + "'",
                "http = '0.0.0.0:8471'",
                "http-expose = true")
            .subscribe(CHANNEL)
            .launch();
    nic = station.host().eth0();
    page = "http://" + nic.ipv4() + ":8471/";
  }

  void checkIdle(Browser browser) throws IOException {
    station.awaitReady();
    lab.await("a heartbeat", () -> station.get("/status.json").contains("\"idle\""));
    browser.open(page);
    browser.awaitText("#flow", "Idle");
    Looks.check(browser, "station-idle");
  }

  /** Delivers some files, sends others that the station cannot hear, and begins a pause. */
  void cutOff() {
    lab.awaitFiles(submit(BEFORE, 20_000), station.incoming(CHANNEL));
    lab.await("its report", () -> server.get("/stations.json?q=" + NAME).contains(NAME));
    outage =
        List.of(
            nic.drop("ip protocol udp"),
            server.host().eth0().drop("ip protocol udp ip saddr " + nic.ipv4()));
    submit(LOST, 20_000);
    lab.await(
        "their pass",
        () ->
            server.get("/files.json?state=sent&channel=" + CHANNEL).split("H-000", -1).length
                > submitted);
    queue("pause");
  }

  void withdrawOneOfTwo() {
    command.awaitSuccess();
    submit(2, 1_000_000);
    lab.await("both in the queue", () -> server.metric("queue_files", CHANNEL) == 2);
    queue("withdraw", name(submitted - 1));
  }

  void checkSilence(Browser browser) throws IOException {
    command.awaitSuccess();
    lab.await("its silence", () -> server.get("/stations.json?state=silent").contains(NAME));
    browser.open(SERVER_PAGE);
    browser.awaitText("#worst", NAME);
    assertThat(browser.text("#worst")).contains("silent", CHANNEL);
    browser.awaitText("#flow", "Partly paused");
    assertThat(browser.text("#channels")).contains("paused");
    browser.awaitText("#files", "withdrawn by an operator");
    Looks.check(browser, "server-silent", "#worst a");

    lab.await("silence", () -> station.get("/status.json").contains(ClientAnswers.SILENCE));
    browser.open(page);
    browser.awaitText("#flow", "Silent");
    browser.awaitText("#files .heading", BEFORE + " files, sent");
    assertThat(browser.text("#missing")).contains("Unknown");
    Looks.check(browser, "station-silent");
  }

  /** The outage ends under the eyes of a reader, who has selected a name. */
  void checkLostFiles(Browser browser) throws IOException {
    // The focus is at the window's lower edge, and the card of lost files will appear above it.
    String bottom = "document.querySelector('" + MORE + "').getBoundingClientRect().bottom";
    browser.emulate(1280, browser.evaluate(bottom).asInt() + 1, "light");
    browser.focus(MORE);
    browser.select(FIRST_FILE);
    String selected = browser.text(FIRST_FILE);
    long restoredMs = System.currentTimeMillis();
    outage.forEach(Nic.Fault::remove);
    browser.awaitText("#files .held", selected);
    assertThat(browser.evaluate("getSelection().toString()").asText()).isEqualTo(selected);
    assertThat(browser.text(FIRST_FILE)).isEqualTo(selected);
    browser.awaitText("#missing", LOST + " files lost");
    assertThat(browser.isInView(MORE + ":focus")).isTrue();
    browser.awaitText("#flow", "Paused");
    assertThat(browser.text("#channels")).contains("paused");
    Looks.check(browser, "station-paused");

    browser.press(MORE);
    browser.awaitText("#files tbody tr:nth-child(11):focus", "delivered");
    assertThat(browser.isInView(":focus")).isTrue();
    assertThat(browser.text("#files .heading")).contains(BEFORE + LOST + " files, sent");
    assertThat(browser.text("#files tbody tr")).contains("lost", "retention passed", "≈");
    queue("resume");
    nic.lose(0.1);
    Looks.check(browser, "station-lost");

    browser.press("#lost button");
    browser.awaitText("#files:focus .heading", ", sent ≈");
    assertThat(browser.text("#files tbody")).doesNotContain("delivered");
    assertThat(browser.isInView(":focus")).isTrue();
    assertThat(browser.evaluate("location.search").asText()).isEqualTo("?state=lost");
    // They were sent during the outage, and given up only after it.
    JsonNode lost = browser.evaluate("fetch('files.json?state=lost').then(r => r.json())");
    assertThat(lost.at("/sent/firstMs").asLong()).isLessThan(restoredMs);
  }

  void checkLoss(Browser browser) throws IOException {
    command.awaitSuccess();
    browser.open(page + "?state=nonsense");
    browser.awaitText("#files tbody", "withdrawn");
    browser.awaitText("#fault", "The network");
    Looks.check(browser, "station-lossy");
    lab.await("its loss", () -> server.get("/stations.json?state=lossy").contains(NAME));
    browser.open(SERVER_PAGE + "?stations=" + NAME);
    browser.awaitText(STATION + ":only-child", "lossy");
  }

  /** From the station's row on the server's page to what it got, and what it did not. */
  void checkReceipts(Browser browser) throws IOException {
    browser.press(STATION + " a");
    browser.awaitText("#files:focus .heading", "At " + NAME);
    assertThat(browser.isInView(":focus")).isTrue();
    browser.awaitText("#files tbody", "delivered");
    assertThat(browser.text("#files thead")).contains("Sent", "Recorded");
    Looks.check(browser, "server-receipts");

    browser.type("#files input", "-000012_");
    browser.awaitText(ONLY_FILE, "lost");
    assertThat(browser.text(ONLY_FILE)).contains("retention passed");
    browser.open(browser.evaluate("location.href").asText() + "&state=lost");
    browser.awaitText("#files .heading", "At " + NAME + ": 1 file, sent");
    // The server's own files are never lost, so that state goes with the station.
    browser.type(STATION_FIELD, " ");
    browser.awaitText(ONLY_FILE + " .badge", "sent");
    browser.type(STATION_FIELD, "<img");
    browser.awaitText(ONLY_FILE, "has not reported");
    assertThat(browser.text(ONLY_FILE + " td:last-child")).isEqualTo("–");
    lab.await(
        "a suggestion",
        () ->
            browser
                .evaluate("document.querySelector('datalist option')?.value")
                .asText()
                .equals(Crowd.WORST));
  }

  private void queue(String... words) {
    Stream<String> options = Stream.of("-c", "server.toml", "--channel", CHANNEL);
    command =
        server
            .host()
            .evencast(
                Stream.of(Stream.of("queue"), Stream.of(words), options)
                    .flatMap(each -> each)
                    .toArray());
  }

  private List<WorkloadFile> submit(int count, int size) {
    List<WorkloadFile> files =
        IntStream.range(submitted, submitted + count)
            .mapToObj(number -> new WorkloadFile(name(number), size))
            .toList();
    submitted += count;
    return server.submit(CHANNEL, files);
  }

  private static String name(int number) {
    return "H-000-MSG3__-MSG3________-IR_039___-%06d___-202501252230-C_".formatted(number);
  }
}
