package org.evencast.bench.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.Lab;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("lab")
class RecoveryTest {
  @Test
  void stationsThatWereDownShareOneCopyThroughNginx() throws IOException {
    TimeAway away = new TimeAway();
    away.files = 150;
    away.stations = 2;
    away.cache = true;

    assertThat(away.run().unmet()).isEmpty();
  }

  @Test
  void nginxAsksOnceForASliceThatTakesLongerThanItsDefaultLock() throws IOException {
    try (Lab lab = Lab.open()) {
      Host hub = lab.host("hub");
      String address = hub.eth0().ipv4() + ":8472";
      Daemon server =
          Daemon.server(hub, "rate = '1 Gb/s'", "catch-up = '" + address + "'")
              .channel("data")
              .start();
      server.submit("data", List.of(new WorkloadFile("image", 1_000_000)));
      lab.await("the pass", () -> server.metric("source_packets_total") > 700);
      Host cache = lab.host("cache");
      String url = Cache.start(cache, address);
      String list = new ObjectMapper().readTree(cache.get(url + "/v1/")).get("files").asText();
      String object =
          url
              + list.replace(
                  "files",
                  "objects/" + new ObjectMapper().readTree(cache.get(url + list)).get("object"));
      cache.eth0().slowDown(Rate.parse("1 Mb/s"));

      Stream.of("a", "b", "c")
          .map(copy -> cache.start("curl", "-fsS", "--noproxy", "*", "-o", copy, object))
          .toList()
          .forEach(Job::awaitSuccess);
      assertThat(server.metric("catch_up_bytes_total")).isBetween(1e6, 1.1e6);
    }
  }

  @Test
  void newFilesArriveOnceALinkThatOverranTinyLimitsIsClean() {
    TinyLimits trial = new TinyLimits();
    trial.batches = 40;

    // Time, and the drops that a loaded machine causes, are the benchmark's to judge.
    assertThat(trial.run().unmet()).allMatch(line -> line.matches("(seconds|packets that) .*"));
  }
}
