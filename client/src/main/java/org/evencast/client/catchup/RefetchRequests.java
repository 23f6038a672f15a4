package org.evencast.client.catchup;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.CompletableFuture.completedFuture;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.Durability;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries an operator's wish to have files again to the daemon, which alone writes the ledger. A
 * request is a file in the state directory: the station's id, then a line for each run of files.
 */
public final class RefetchRequests {
  private static final Logger LOG = LoggerFactory.getLogger(RefetchRequests.class);

  private static final String SUFFIX = ".request";

  private static final int BATCH = 256;

  /** Over half a million runs of files. */
  private static final long MAX_BYTES = 16 << 20;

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

  private final Path directory;
  private final Set<Path> stuck = new HashSet<>();

  public RefetchRequests(Path stateDirectory) {
    directory = stateDirectory.resolve("refetch");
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
    if (text.length() > MAX_BYTES) {
      throw new IOException("That is too many files for one request; choose fewer at a time");
    }
    Path draft = directory.resolve(new UUID(random.nextLong(), random.nextLong()).toString());
    try {
      Durability.createDirectories(directory);
      Files.writeString(draft, text, US_ASCII);
      letAllRead(draft);
      Durability.moveIntoPlace(draft, draft.resolveSibling(draft.getFileName() + SUFFIX));
    } catch (IOException e) {
      throw new IOException("Cannot leave the request in " + DiskErrors.describe(directory, e), e);
    }
  }

  /** Enters the waiting requests in the ledger, and removes each once that is committed. */
  CompletableFuture<?> pickUp(Ledger ledger, Executor worker) {
    Set<Path> requests = new TreeSet<>();
    try {
      if (Files.notExists(directory)) {
        Files.createDirectory(directory);
      }
      try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, "*" + SUFFIX)) {
        files.forEach(requests::add);
      }
    } catch (IOException e) {
      // The database reports trouble with the same disk.
      LOG.debug("Cannot read {}", DiskErrors.describe(directory, e));
    }
    stuck.retainAll(requests);
    requests.removeAll(stuck);
    CompletableFuture<?> all = completedFuture(true);
    for (Path request : requests) {
      all = all.thenComposeAsync(done -> enter(request, ledger, worker), worker);
    }
    return all;
  }

  private CompletableFuture<Boolean> enter(Path request, Ledger ledger, Executor worker) {
    List<Run> runs;
    try {
      runs = read(request, ledger.stationId());
    } catch (IllegalArgumentException e) {
      LOG.warn("Dropping the request {}: {}", request, e.getMessage());
      return completedFuture(remove(request));
    } catch (IOException e) {
      setAside(request, e);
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
          LOG.info("Asking again for {} files, on request", count);
          return remove(request);
        },
        worker);
  }

  private boolean remove(Path request) {
    try {
      Files.delete(request);
      return true;
    } catch (IOException e) {
      setAside(request, e);
      return false;
    }
  }

  private void setAside(Path request, IOException failure) {
    stuck.add(request);
    LOG.warn("Cannot use the request {}", DiskErrors.describe(request, failure));
  }

  private static List<Run> read(Path request, long stationId) throws IOException {
    if (Files.size(request) > MAX_BYTES) {
      throw new IllegalArgumentException("it is too long");
    }
    List<String> lines = Files.readAllLines(request, US_ASCII);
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

  /** The daemon may run as another user, whatever this one's umask. */
  private static void letAllRead(Path file) {
    try {
      Files.setAttribute(file, "unix:mode", (int) Files.getAttribute(file, "unix:mode") | 0444);
    } catch (IOException e) {
      LOG.debug("Cannot change the mode of {}", DiskErrors.describe(file, e));
    }
  }
}
