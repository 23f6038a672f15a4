package org.evencast.bench.status;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The files in config/ that serve monitoring, with the programs that they are for. */
@Tag("lab")
class MonitoringTest {
  private static final Path CONFIG = Path.of("../config").toAbsolutePath();
  private static final Path RULE_TESTS =
      Path.of("src/test/resources/alerts-test.yml").toAbsolutePath();

  @Test
  void promtoolAcceptsTheRulesAndTheirTests() throws IOException {
    try (Lab lab = Lab.open()) {
      Host host = lab.host("monitor");
      Path rules = CONFIG.resolve("alerts.yml");
      host.start("promtool", "test", "rules", RULE_TESTS).awaitSuccess();
      assertThat(
              Pattern.compile("- alert: (\\w+)")
                  .matcher(Files.readString(rules))
                  .results()
                  .map(rule -> "alertname: " + rule.group(1)))
          .isNotEmpty()
          .allMatch(Files.readString(RULE_TESTS)::contains);
      host.start("promtool", "check", "rules", rules).awaitSuccess();
    }
  }

  @Test
  void statusFindsAStationThatLeftItsBusyPortAndNginxPutsThePageBehindTls() throws IOException {
    try (Lab lab = Lab.open()) {
      Host host = lab.host("hub");
      Daemon server =
          Daemon.server(host, "rate = '1 Mb/s'", "http = '127.0.0.1:8471'").channel("data").start();
      Path config = Daemon.client(host, "name = 'north'").writeConfig();
      Files.write(
          config,
          Files.readAllLines(config).stream().filter(line -> !line.startsWith("http")).toList());
      Job client = host.evencast("client", "-c", config);
      client.awaitLine("\\bready\\b");
      assertThat(client.log()).contains("HTTP port 8471 is busy");
      assertThat(host.evencast("status", "-c", config).awaitSuccess())
          .contains("Station north")
          .doesNotContain(":8471");
      host.run(
          "curl -sSf --noproxy '*' $(cat client-state/http-address)/metrics | grep evencast_ | promtool check metrics");
      host.run(
          "curl -sSf --noproxy '*' 127.0.0.1:8471/metrics | grep evencast_ | promtool check metrics");
      client.kill();
      Job status = host.evencast("status", "-c", config);
      assertThat(status.awaitExit()).isEqualTo(1);
      assertThat(status.log()).contains("is not running");

      startNginx(host);
      String curl =
          "curl -sS --noproxy '*' --cacert status.crt --resolve status.example.org:443:127.0.0.1 https://status.example.org/evencast/";
      assertThat(host.run(curl)).contains("401");
      assertThat(host.run(curl + " -i -u operator:secret"))
          .contains("Content-Security-Policy", "src=\"page.js\"");
      assertThat(host.run(curl + "status.json -u operator:secret")).contains("\"role\":\"server\"");
      assertThat(server.job().stop()).isZero();
    }
  }

  private static void startNginx(Host host) throws IOException {
    host.run(
        """
        openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=status.example.org -keyout status.key -out status.crt
        echo "operator:$(openssl passwd -6 secret)" >status.passwords
        """);
    String site =
        Files.readString(CONFIG.resolve("nginx-status.conf"))
            .replace("/etc/evencast", host.directory().toString())
            .replace(":8470", ":8471");
    Path file =
        Files.writeString(
            host.directory().resolve("nginx.conf"),
            "daemon off; master_process off; pid nginx.pid; error_log stderr; events {} http { access_log off;\n"
                + site
                + "}");
    host.start("nginx", "-p", host.directory(), "-c", file);
    host.lab().await("nginx", () -> host.run("ss -Hltn").contains(":443"));
  }
}
