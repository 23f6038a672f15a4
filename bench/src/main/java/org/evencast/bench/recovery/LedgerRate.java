package org.evencast.bench.recovery;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.evencast.bench.report.Findings;
import org.evencast.cli.process.ScratchDirectory;
import org.evencast.client.ledger.Arrival;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.client.settings.Limits;
import org.evencast.common.host.SystemHost;
import org.evencast.common.metrics.Health;
import org.evencast.wire.Description;
import org.evencast.wire.Position;
import org.evencast.wire.Sha256;
import org.evencast.wire.StreamId;
import picocli.CommandLine.Command;

/** How many files a second the ledger alone records, with durable commits and the default limit. */
@Command(name = "ledger", description = "Files a second that the client's ledger can record.")
public final class LedgerRate implements Callable<Integer> {
  private static final StreamId STREAM = new StreamId("hub", "data", 1);
  private static final Sha256 HASH = Sha256.of(new byte[32]);
  private static final int IN_FLIGHT = 2000;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Findings findings = new Findings();
    // Enough files that most of the run also prunes.
    findings.atLeast("files a second, in bundles of 200", measure(300_000, 200), 15_000);
    findings.note("files a second, each an object", measure(50_000, 1));
    return findings.print();
  }

  private static double measure(int files, int bundle) throws IOException, InterruptedException {
    try (ScratchDirectory scratch = ScratchDirectory.create("ledger")) {
      Path state = scratch.path();
      try (Ledger ledger =
          Ledger.open(
              SystemHost.INSTANCE,
              state,
              Limits.defaults().database().bytes(),
              true,
              new Health())) {
        StreamLedger stream = Objects.requireNonNull(ledger.open(STREAM, Position.START));
        Semaphore room = new Semaphore(IN_FLIGHT);
        long startNs = System.nanoTime();
        for (int file = 0; file < files; file += bundle) {
          Position at = new Position(file / bundle, file);
          room.acquire(bundle);
          CompletableFuture<?> unused =
              stream
                  .intend(
                      new Description("", 0, HASH, 0, 0, 0, 1, at, bundle, 0),
                      0,
                      arrivals(file, bundle))
                  .thenCompose(ledger::done)
                  .whenComplete((done, failure) -> room.release(bundle));
        }
        room.acquire(IN_FLIGHT);
        return (double) ledger.settledFiles(FileState.DELIVERED)
            * 1e9
            / (double) (System.nanoTime() - startNs);
      }
    }
  }

  private static List<Arrival> arrivals(int first, int count) {
    List<Arrival> arrivals = new ArrayList<>();
    for (int file = first; file < first + count; file++) {
      String name = "H-000-MSG3__-MSG3________-IR_039___-" + file + "___-202501252230-C_";
      arrivals.add(Arrival.file(name, 2000, file + 1L, "/srv/evencast/incoming/data"));
    }
    return arrivals;
  }
}
