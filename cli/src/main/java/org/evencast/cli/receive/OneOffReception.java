package org.evencast.cli.receive;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.AccessMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.evencast.cli.process.Progress;
import org.evencast.client.core.Cause;
import org.evencast.client.core.StreamView;
import org.evencast.client.daemon.Client;
import org.evencast.client.daemon.ClientOptions;
import org.evencast.client.daemon.ClientSnapshot;
import org.evencast.client.ledger.CauseTexts;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.LedgerReader;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.client.publish.FileListener;
import org.evencast.client.publish.PublishedFile;
import org.evencast.client.settings.ClientSettings;
import org.evencast.client.settings.Subscription;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.FileNames;
import org.evencast.common.files.PermissionLine;
import org.evencast.common.host.SystemHost;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Rate;
import org.evencast.wire.StreamId;

/** A station that runs until its senders have finished or gone. */
public final class OneOffReception implements FileListener {
  private static final long POLL_MS = 20;
  private static final int POLLS_PER_DRAWING = 5;

  /** The sender's final file list, which names what never arrived, comes round within this. */
  private static final long NAMING_NS = Duration.ofSeconds(2).toNanos();

  /** What to do about the permissions and empty directories that {@code send --preserve} lists. */
  public enum Preserve {
    IF_SENT,
    /** It is a failure if none are sent. */
    ALWAYS,
    NEVER
  }

  private final ClientSettings settings;
  private final long timeoutNs;
  private final PrintWriter out;
  private final Progress progress;
  private volatile long gaveUpNs = System.nanoTime() - NAMING_NS;
  private final Preserve preserve;
  private final PermissionKeeper permissions;
  private volatile boolean permissionsCame;
  private long missing;
  private boolean permissionsLost;

  public OneOffReception(
      ClientSettings settings, Duration timeout, Preserve preserve, PrintWriter out) {
    this.preserve = preserve;
    permissions =
        new PermissionKeeper(settings.subscriptions().all().get(0).base(), settings.state());
    this.settings = settings;
    this.timeoutNs = timeout.toNanos();
    this.out = out;
    progress = new Progress(out);
  }

  /** Returns whether the whole transfer arrived. */
  public boolean run(Future<?> stop) throws IOException, InterruptedException {
    for (Subscription subscription : settings.subscriptions().all()) {
      requireWritable(subscription.base());
    }
    Client client = Client.start(SystemHost.INSTANCE, settings, new ClientOptions().listener(this));
    try (client) {
      follow(client, stop);
    }
    progress.clear();
    return report(client.snapshot());
  }

  @Override
  public void delivered(PublishedFile delivery) {
    if (preserve != Preserve.NEVER) {
      permissions.delivered(delivery.name());
    }
  }

  @Override
  public boolean takePermissions(StreamId stream, Path list) {
    permissionsCame = true;
    if (preserve != Preserve.NEVER) {
      permissions.begin(stream, list);
    }
    return true;
  }

  @Override
  public void gaveUp(StreamId stream, long from, long to, Cause cause) {
    gaveUpNs = System.nanoTime();
  }

  private void follow(Client client, Future<?> stop) throws InterruptedException {
    long firstNs = System.nanoTime();
    boolean heard = false;
    for (int polls = 0; !stop.isDone(); polls++) {
      ClientSnapshot now = client.snapshot();
      List<StreamView> streams = now.streams();
      heard |= !streams.isEmpty();
      if (!heard) {
        firstNs = System.nanoTime();
      } else if (streams.stream().allMatch(stream -> isComplete(stream) || isGone(stream))
          && System.nanoTime() - gaveUpNs > NAMING_NS) {
        return;
      } else if (polls % POLLS_PER_DRAWING == 0) {
        progress.show(List.of(line(now, System.nanoTime() - firstNs)));
      }
      Thread.sleep(POLL_MS);
    }
  }

  private static boolean isComplete(StreamView stream) {
    return hasFinished(stream) && stream.pendingObjects() == 0;
  }

  private static boolean hasFinished(StreamView stream) {
    return stream.status() != null && stream.status().finished();
  }

  /** A stock sender goes on probing when it has nothing left to send. */
  private boolean isGone(StreamView stream) {
    return (isStock(stream) ? stream.idleNs() : stream.silentNs()) > timeoutNs;
  }

  private static boolean isStock(StreamView stream) {
    return stream.id().epoch() == 0;
  }

  /** The sender does not say how much is to come, so the bar covers what it has begun. */
  private static String line(ClientSnapshot now, long elapsedNs) {
    long done = now.deliveredBytes();
    long begun = now.deliveredBytes();
    for (StreamView stream : now.streams()) {
      done += stream.receivedBytes();
      begun += stream.stagedBytes();
    }
    return "%s  %s, %s at %s"
        .formatted(
            Progress.bar(done, begun),
            files(now.deliveredFiles()),
            new ByteSize(done),
            new Rate((long) (8e9 * (double) done / (double) Math.max(1, elapsedNs))));
  }

  private boolean report(ClientSnapshot end) throws IOException {
    try (LedgerReader ledger = LedgerReader.open(settings.state())) {
      ledger.forEach((stream, row) -> reportIfMissing(row));
      for (LedgerReader.Total total : ledger.prunedTotals()) {
        if (total.state() == FileState.LOST) {
          reportMissing(total.files(), files(total.files()) + " named in the log");
        }
      }
    }
    boolean preserved = finishPermissions();
    List<StreamView> streams = end.streams();
    boolean ended =
        streams.isEmpty()
            ? end.deliveredFiles() > 0
            : streams.stream().allMatch(stream -> hasFinished(stream) || isStock(stream));
    if (!ended) {
      out.println(
          streams.isEmpty()
              ? "No sender was heard."
              : "The sender had not finished, so more files may be missing.");
    }
    out.printf(
        "Received %s, %s%s.%n",
        files(end.deliveredFiles()),
        new ByteSize(end.deliveredBytes()),
        missing == 0 ? "" : "; " + files(missing) + " missing");
    out.flush();
    return ended
        && preserved
        && missing == 0
        && streams.stream().allMatch(s -> s.pendingObjects() == 0);
  }

  /** Returns whether all is preserved that was to be. */
  private boolean finishPermissions() {
    if (preserve == Preserve.NEVER) {
      if (permissionsCame) {
        out.println("Left out, as asked: permissions and empty directories.");
      }
      return true;
    }
    List<String> problems = new ArrayList<>(permissions.finish());
    if (permissionsLost) {
      problems.add("permissions and empty directories, whose list did not arrive");
    } else if (preserve == Preserve.ALWAYS && !permissionsCame) {
      problems.add("permissions and empty directories; give 'send' --preserve too");
    }
    problems.forEach(problem -> out.println("Not preserved: " + problem));
    return problems.isEmpty();
  }

  private void reportIfMissing(LedgerRow row) {
    if (PermissionLine.LIST_NAME.equals(row.name())) {
      permissionsLost |= !CauseTexts.PERMISSIONS_TAKEN.equals(row.cause());
    } else if (row.state() != FileState.DELIVERED && row.state() != FileState.SUPERSEDED) {
      String what =
          row.name() == null
              ? files(row.count()) + " of unknown name"
              : FileNames.printable(row.name());
      reportMissing(row.count(), what + (row.cause() == null ? "" : " (" + row.cause() + ")"));
    }
  }

  private void reportMissing(long count, String what) {
    missing += count;
    out.println("Missing: " + what);
  }

  private static String files(long count) {
    return count + (count == 1 ? " file" : " files");
  }

  private static void requireWritable(Path directory) throws IOException {
    try {
      if (!Files.isDirectory(directory)) {
        Files.createDirectories(directory);
      }
      directory.getFileSystem().provider().checkAccess(directory, AccessMode.WRITE);
    } catch (IOException e) {
      throw new IOException("cannot write to " + DiskErrors.describe(directory, e), e);
    }
  }
}
