package org.evencast.bench.recovery;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.report.Findings;
import org.evencast.probe.workload.StandardWorkload;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Stations are down while files pass, and then catch up while new ones arrive. */
@Command(name = "catch-up", description = "Stations that were down fetch what passed meanwhile.")
public final class TimeAway implements Callable<Integer> {
  private static final String CHANNEL = "data";
  private static final List<WorkloadFile> FIRST = List.of(new WorkloadFile("first", 1000));
  private static final List<WorkloadFile> LIVE = List.of(new WorkloadFile("live", 1000));

  @Option(names = "--files", description = "How many files of the standard workload pass.")
  int files = 10_000;

  @Option(names = "--stations", description = "How many stations are down.")
  int stations = 1;

  @Option(
      names = "--cache",
      description = "Fetches through nginx, and without a return path for NACKs.")
  boolean cache;

  @Override
  public Integer call() throws IOException {
    return run().print();
  }

  Findings run() throws IOException {
    try (Lab lab = Lab.open()) {
      Host hub = lab.host("hub");
      String address = hub.eth0().ipv4() + ":8472";
      Daemon server =
          Daemon.server(hub, "rate = '1 Gb/s'", "catch-up = '" + address + "'")
              .channel(CHANNEL)
              .start();
      String route =
          cache ? "nack = false\ncatch-up = '" + Cache.start(lab.host("cache"), address) + "'" : "";
      List<Daemon> clients = new ArrayList<>();
      for (int i = 0; i < stations; i++) {
        clients.add(Daemon.client(lab.host("site" + i), route).launch());
      }
      clients.forEach(Daemon::awaitReady);
      server.submit(CHANNEL, FIRST);
      for (Daemon client : clients) {
        awaitDelivered(client, 1);
        client.job().kill();
      }
      List<WorkloadFile> passed = server.submit(CHANNEL, StandardWorkload.first(files, 1));
      Account.await(server, "sent", files + 1L);
      return catchUp(server, clients, passed);
    }
  }

  private Findings catchUp(Daemon server, List<Daemon> clients, List<WorkloadFile> passed) {
    Lab lab = server.host().lab();
    Findings findings = new Findings();
    clients.forEach(Daemon::launch);
    clients.forEach(Daemon::awaitReady);
    long startNs = System.nanoTime();
    server.submit(CHANNEL, LIVE);
    for (Daemon client : clients) {
      lab.awaitArrival(passed, client.incoming(CHANNEL), Duration.ofMinutes(10));
    }
    findings.note("seconds from ready to the last file", (System.nanoTime() - startNs) / 1e9);
    long bytes = passed.stream().mapToLong(WorkloadFile::size).sum();
    findings.note("megabytes that passed", bytes / 1e6);
    for (Daemon client : clients) {
      String site = client.host().name() + ": ";
      lab.awaitFiles(passed, client.incoming(CHANNEL));
      lab.awaitFiles(LIVE, client.incoming(CHANNEL));
      awaitDelivered(client, files + 1);
      Account account = Account.of(client);
      findings.equal(site + "files in the ledger", account.total(), files + 2L);
      findings.equal(site + "delivered", account.in("delivered"), files + 2L);
      findings.equal(site + "published since the restart", delivered(client), files + 1L);
      findings.atLeast(
          site + "share fetched over HTTP",
          client.metric("catch_up_bytes_total") / (double) bytes,
          0.9);
    }
    findings.atMost(
        "bytes served over HTTP, per byte that passed",
        server.metric("catch_up_bytes_total") / (double) bytes,
        1.1 * (cache ? 1 : stations));
    return findings;
  }

  private static void awaitDelivered(Daemon client, int count) {
    client.host().lab().await(count + " files on record", () -> delivered(client) >= count);
  }

  private static long delivered(Daemon client) {
    return (long) client.metric("files_total", "state=\"delivered\"");
  }
}
