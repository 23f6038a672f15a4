package org.evencast.client.catchup;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.common.files.RequestFiles;
import org.evencast.common.status.Wording;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries an operator's wish to have files again to the daemon, which alone writes the ledger. A
 * request is a file in the state directory: the station's id, then a line for each run of files.
 */
public final class RefetchRequests {
  private static final Logger LOG = LoggerFactory.getLogger(RefetchRequests.class);

  private static final int BATCH = 256;

  /**
   * Files that were in {@code state} when they were chosen, and are wanted only if they still are.
   */
  private record Run(long stream, long from, long to, FileState state) {
    static Run parse(String line) {
      String[] words = line.split(" ", -1);
      if (words.length != 4) {
        throw new IllegalArgumentException("a line is malformed");
      }
      return new Run(
          Long.parseLong(words[0]),
          Long.parseLong(words[1]),
          Long.parseLong(words[2]),
          FileState.valueOf(words[3]));
    }

    String line() {
      return stream + " " + from + " " + to + " " + state.name();
    }
  }

  private final RequestFiles requests;

  public RefetchRequests(Path stateDirectory) {
    requests = new RequestFiles(stateDirectory.resolve("refetch"));
  }

  /** Leaves a request for the rows, which are in the ledger's order. */
  public void submit(long stationId, List<LedgerRow> rows, RandomGenerator random)
      throws IOException {
    List<Run> runs = new ArrayList<>();
    for (LedgerRow row : rows) {
      Run run = new Run(row.stream(), row.file(), row.endFile(), row.state());
      Run last = runs.isEmpty() ? null : runs.get(runs.size() - 1);
      if (last != null
          && last.stream == run.stream
          && last.to == run.from
          && last.state == run.state) {
        runs.set(runs.size() - 1, new Run(run.stream, last.from, run.to, run.state));
      } else {
        runs.add(run);
      }
    }
    StringBuilder text = new StringBuilder().append(stationId).append('\n');
    runs.forEach(run -> text.append(run.line()).append('\n'));
    requests.leave(text.toString(), random);
  }

  /** Enters the waiting requests in the ledger, and removes each once that is committed. */
  CompletableFuture<?> pickUp(Ledger ledger, Executor worker) {
    CompletableFuture<?> all = completedFuture(true);
    for (Path request : requests.waiting()) {
      all = all.thenComposeAsync(done -> enter(request, ledger, worker), worker);
    }
    return all;
  }

  private CompletableFuture<Boolean> enter(Path request, Ledger ledger, Executor worker) {
    List<Run> runs = requests.read(request, lines -> parse(lines, ledger.stationId())).orElse(null);
    if (runs == null) {
      return completedFuture(false);
    }
    // In batches, so that a long request does not hold up reception.
    CompletableFuture<Long> files = completedFuture(0L);
    for (int first = 0; first < runs.size(); first += BATCH) {
      List<Run> batch = runs.subList(first, Math.min(runs.size(), first + BATCH));
      files = files.thenComposeAsync(before -> refetch(batch, ledger, before), worker);
    }
    return files.thenApplyAsync(
        count -> {
          LOG.info("Asking again for {}, on request", Wording.count(count, "file"));
          return requests.remove(request);
        },
        worker);
  }

  private static List<Run> parse(List<String> lines, long stationId) {
    if (lines.isEmpty() || !lines.get(0).equals(Long.toString(stationId))) {
      throw new IllegalArgumentException("it was made for another ledger");
    }
    return lines.stream().skip(1).map(Run::parse).toList();
  }

  /** The answer is {@code before} and the number of files that the runs have added. */
  private static CompletableFuture<Long> refetch(List<Run> runs, Ledger ledger, long before) {
    CompletableFuture<Long> files = completedFuture(before);
    for (Run run : runs) {
      StreamLedger stream = ledger.stream(run.stream);
      if (stream != null) {
        files = files.thenCombine(stream.refetch(run.from, run.to, run.state), Long::sum);
      }
    }
    return files;
  }
}
