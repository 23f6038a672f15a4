package org.evencast.bench.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Installation;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.Lab;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.StandardWorkload;
import org.evencast.probe.workload.WorkloadFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("lab")
class LiveChangeLabTest {
  private static final String WATCH =
      """
      import sys
      from pytroll_watchers.local_watcher import file_generator
      for path, _ in file_generator(sys.argv[1], trigger="created"):
          print("event", path, flush=True)
      """;

  @Test
  void aReloadChangesTheRateAndAddsAChannelWithoutLosingAFile() {
    ReloadCase run = new ReloadCase();
    run.size = ByteSize.parse("15 MB");
    run.from = Rate.parse("4 Mb/s"); // Even a busy machine can go well beyond this.

    assertThat(run.run().unmet()).filteredOn(line -> !line.contains(", ms")).isEmpty();
  }

  @Test
  void pytrollWatchersSeesOneEventForEachFile() throws IOException {
    try (Lab lab = Lab.open()) {
      Daemon server = Daemon.server(lab.host("hub"), "rate = '100 Mb/s'").channel("data").launch();
      Daemon client = Daemon.client(lab.host("site")).start();
      client.host().eth0().lose(0.02);
      Path directory = Files.createDirectories(client.incoming("data"));
      Path python = Installation.projectRoot().resolve(".ci/venv/bin/python");
      Job watcher = client.host().start(python, "-c", WATCH, directory);
      lab.await(
          "the watcher",
          () -> {
            client.host().run("cd " + directory + "; rm -f probe; echo > probe");
            return watcher.log().contains("event");
          });
      List<WorkloadFile> files =
          StandardWorkload.first(60, 1).stream().filter(f -> !f.name().contains("/")).toList();
      lab.awaitFiles(server.awaitReady().submit("data", files), directory);
      lab.awaitFiles(server.submit("data", List.of(new WorkloadFile("last", 1))), directory);
      watcher.awaitLine("/last$");

      assertThat(
              watcher
                  .log()
                  .lines()
                  .filter(l -> l.startsWith("event") && !l.matches(".*/(probe|last)")))
          .containsExactlyInAnyOrderElementsOf(
              files.stream().map(file -> "event " + directory.resolve(file.name())).toList());
    }
  }
}
