package org.evencast.client.publish;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Counts an object's files until each has been published, settled otherwise or dropped. */
final class Publication {
  private final CompletableFuture<PublishOutcome> outcome = new CompletableFuture<>();
  private final long bytes;
  private int openFiles;
  private PublishOutcome worst = PublishOutcome.SETTLED;

  Publication(int files, long bytes) {
    openFiles = files;
    this.bytes = bytes;
  }

  /** The object's size, which counts against the staging limit until its last file has ended. */
  long bytes() {
    return bytes;
  }

  /** The worst outcome of any file, once all have ended. */
  CompletableFuture<PublishOutcome> outcome() {
    return outcome;
  }

  /** Call once for each file, from any thread. */
  void fileEnded(PublishOutcome how) {
    PublishOutcome overall = count(how);
    if (overall != null) {
      outcome.complete(overall); // Outside the lock, because this runs the callers' next steps.
    }
  }

  private synchronized @Nullable PublishOutcome count(PublishOutcome how) {
    worst = how.compareTo(worst) > 0 ? how : worst;
    return --openFiles == 0 ? worst : null;
  }
}
