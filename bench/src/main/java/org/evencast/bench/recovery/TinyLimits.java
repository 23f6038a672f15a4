package org.evencast.bench.recovery;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Nic;
import org.evencast.bench.report.Findings;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * The failure of the 2011 trial: incomplete files fill a station, and clearing them out costs the
 * packets of the next ones. Here the limits are hit many times over, and then the link is clean.
 */
@Command(
    name = "tiny-limits",
    description = "30%% loss, no return path and tiny limits; then a clean link.")
public final class TinyLimits implements Callable<Integer> {
  private static final String CHANNEL = "data";
  private static final long DATABASE_BYTES = 1_000_000;
  private static final long STAGING_BYTES = 8_000_000;
  private static final int INCOMPLETE_FILES = 20;

  @Option(
      names = "--batches",
      description = "How many batches of 104 files, 1.3 MB each, meet the loss.")
  int batches = 300;

  private long mostDatabase;
  private double mostStaging;
  private double mostIncomplete;

  @Override
  public Integer call() {
    return run().print();
  }

  Findings run() {
    try (Lab lab = Lab.open()) {
      Host hub = lab.host("hub");
      hub.eth0().offload(false);
      Daemon server = Daemon.server(hub, "rate = '100 Mb/s'").channel(CHANNEL).start();
      Daemon client =
          Daemon.client(lab.host("site"), "nack = false")
              .section(
                  "[limits]",
                  "database = '" + DATABASE_BYTES + " B'",
                  "staging = '" + STAGING_BYTES + " B'",
                  "incomplete-files = " + INCOMPLETE_FILES)
              .start();
      Nic.Fault loss = client.host().eth0().lose(0.3);
      long sent = 0;
      for (int batch = 0; batch < batches; batch++) {
        sent += server.submit(CHANNEL, batch("lossy-" + batch)).size();
        Lab.pause(Duration.ofMillis(100));
        sample(client);
      }
      Account.await(server, "sent", sent);
      loss.remove();

      Findings findings = new Findings();
      long startNs = System.nanoTime();
      List<WorkloadFile> clean = server.submit(CHANNEL, batch("clean"));
      lab.awaitFiles(clean, client.incoming(CHANNEL));
      findings.atMost("seconds until new files arrive", (System.nanoTime() - startNs) / 1e9, 5);
      judge(findings, client, sent + clean.size());
      return findings;
    }
  }

  private void judge(Findings findings, Daemon client, long sent) {
    Account.await(client, "pending", 0);
    sample(client);
    Account account = Account.of(client);
    findings.equal("files in the ledger", account.total(), sent);
    findings.note("of those lost", account.in("lost"));
    findings.equal("lost files in the log", loggedAsLost(client), account.in("lost"));
    findings.atLeast("objects evicted", client.metric("evictions_total"), 2 * INCOMPLETE_FILES);
    findings.atMost("packets that the socket dropped", client.metric("kernel_drops_total"), 0);
    findings.atMost("most bytes of database and log", (double) mostDatabase, DATABASE_BYTES);
    findings.atMost("most bytes of staging", mostStaging, STAGING_BYTES);
    findings.atMost("most incomplete objects", mostIncomplete, INCOMPLETE_FILES);
  }

  private void sample(Daemon client) {
    long database = 0;
    for (String suffix : List.of("", "-wal", "-shm")) {
      database += client.state().resolve("ledger.db" + suffix).toFile().length();
    }
    mostDatabase = Math.max(mostDatabase, database);
    mostStaging = Math.max(mostStaging, client.metric("staging_bytes"));
    mostIncomplete = Math.max(mostIncomplete, client.metric("incomplete_files"));
  }

  /** Each line has a name, or else a count. */
  private static long loggedAsLost(Daemon client) {
    return client
        .job()
        .log()
        .lines()
        .filter(line -> line.contains(" missed "))
        .map(line -> line.substring(line.indexOf(" missed ")).split(" ", -1)[2])
        .mapToLong(what -> what.matches("\\d+") ? Long.parseLong(what) : 1)
        .sum();
  }

  private static List<WorkloadFile> batch(String prefix) {
    List<WorkloadFile> files = new ArrayList<>();
    for (int i = 0; i < 104; i++) {
      files.add(
          new WorkloadFile(
              prefix + "-H-000-MSG3__-MSG3________-IR_039___-" + i, i < 4 ? 300_000 : 1000));
    }
    return files;
  }
}
