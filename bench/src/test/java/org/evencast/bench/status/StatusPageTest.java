package org.evencast.bench.status;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.evencast.bench.lab.Browser;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Both pages in Chromium, from real daemons. {@link Looks} says how to get screenshots. */
@Tag("lab")
class StatusPageTest {
  static final String SERVER_PAGE = "http://localhost:8470/";
  private static final String MARKUP = "<script>alert(1)<img src=x>.txt";
  private static final String FIRST_STATION = "#stations tbody tr";
  private static final String COMMAND = "#outbox tbody tr:first-child";
  private static final String BROKER = "#outbox tbody tr:last-child";

  @Test
  void showsBothDaemonsAndAThousandStations() throws IOException {
    try (Lab lab = Lab.open()) {
      Host host = lab.host("hub");
      Daemon server =
          Daemon.server(host, "name = 'hub'", "rate = '20 Mb/s'")
              .channel("data")
              .channel("spare")
              .channel(TroubledStation.CHANNEL, "retain = '1 s'")
              .launch();
      Daemon client =
          Daemon.client(host, "name = 'north'", "nack = false")
              .subscribe("data", "deadline = '1 ms'", "expect-every = '1 s'", "on-file = ['false']")
              // No broker runs on this host.
              .section(
                  "[[subscribe.forward]]",
                  "to = 'mqtt://127.0.0.1/origin/a/wis2/xx-example/data/core/weather/{channel}'")
              .launch();
      TroubledStation south = new TroubledStation(lab, server);
      try (Browser browser = new Browser(host)) {
        server.awaitReady();
        client.awaitReady();
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        lab.host("crowd")
            .start(
                java,
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Crowd.class.getName(),
                "239.255.78.1:" + Daemon.FIRST_PORT,
                1000);
        List<WorkloadFile> files =
            List.of(new WorkloadFile("large.nc", 3_000_000), new WorkloadFile(MARKUP, 100));

        south.checkIdle(browser);
        browser.open(SERVER_PAGE);
        browser.awaitText("#worst", Crowd.WORST);
        assertThat(browser.text("#worst")).contains("30% loss");
        south.cutOff();
        // Meanwhile its silence grows long enough to be called that.
        lab.awaitFiles(server.submit("data", files), client.incoming("data"));
        checkClient(browser);
        south.withdrawOneOfTwo();
        checkServer(browser);
        south.checkSilence(browser);
        server.section("[[station]]", "name = 'west'", "expect = ['spare']").writeConfig();
        server.job().signal("HUP"); // That station never runs.
        south.checkLostFiles(browser);
        south.checkLoss(browser);
        south.checkReceipts(browser);
        checkAbsence(browser);
        assertThat(browser.complaints()).isEmpty();

        server.job().kill();
        browser.awaitText("#offline", "does not answer");
        assertThat(browser.text("#health")).isEqualTo("No answer");
      }
    }
  }

  private static void checkClient(Browser browser) throws IOException {
    browser.open("http://127.0.0.1:8471/");
    browser.awaitText("#late", "large.nc");
    browser.awaitText("#flow", "1 product overdue");
    assertThat(browser.text("#notices")).contains("files of channel data", "expected every 1 s");
    assertThat(browser.text("#answers")).contains("Nothing lost");
    assertThat(browser.text("#channels")).contains("data", "agree", "over 1 ms");
    browser.awaitText(COMMAND + " [data-label=Failed]", "2");
    assertThat(browser.text(COMMAND)).contains("on-file", "failing");
    browser.awaitText(BROKER, "down");
    browser.awaitText(BROKER + " [data-label=Waiting]", "2");
    assertThat(browser.text("#offers")).contains("spare");
    assertThat(browser.text("#limits"))
        .contains("staging", "memory", "incomplete-files", "database");
    checkFiles(browser, "delivered");
    Looks.checkBothSchemes(browser, "client");
  }

  private static void checkServer(Browser browser) throws IOException {
    browser.open(SERVER_PAGE + "?sort=loss");
    browser.awaitText("#stations .pager", "1–10 of 1,001");
    browser.awaitText(FIRST_STATION, Crowd.WORST);
    assertThat(browser.text(FIRST_STATION)).contains("30%", "95.2%", "data");
    assertThat(browser.text("#limits")).contains("queue-size, data");
    Looks.checkBothSchemes(browser, "server", "#worst a");
    checkFiles(browser, "sent");

    browser.press("#stations th:first-child button");
    browser.press("#stations .pager button:last-child");
    browser.awaitText(FIRST_STATION, "site-0010");
    browser.type("#stations input", "SITE-0777");
    browser.awaitText(FIRST_STATION, "site-0777");
    browser.open(browser.evaluate("location.href").asText());
    browser.awaitText(FIRST_STATION + ":only-child", "site-0777");
    browser.awaitText("#files tbody tr:only-child", MARKUP);
    assertThat(browser.text("#stations th[aria-sort]")).isEqualTo("Station");
    assertThat(browser.evaluate("document.querySelectorAll('*').length").asInt()).isLessThan(1000);
  }

  private static void checkAbsence(Browser browser) throws IOException {
    browser.open(SERVER_PAGE);
    browser.awaitText("#worst", "west");
    assertThat(browser.text("#worst")).contains("absent", "spare");
    browser.awaitText(FIRST_STATION, "west");
    assertThat(browser.text(FIRST_STATION)).contains("absent", "not yet").doesNotContain("%");
    Looks.check(browser, "server-absent", "#worst a");
  }

  private static void checkFiles(Browser browser, String state) {
    browser.awaitText("#files", "large.nc");
    browser.awaitText("#files", MARKUP);
    browser.type("#files input", "<SCRIPT");
    browser.awaitText("#files tbody tr:only-child", state);
    assertThat(browser.text("#files td")).isEqualTo(MARKUP);
    assertThat(
            browser.evaluate("document.querySelectorAll('main :is(script, img)').length").asInt())
        .isZero();
  }
}
