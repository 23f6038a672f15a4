package org.evencast.client.publish;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.evencast.client.publish.VerifiedObject.Member;

/** The publishing of one object, which ends when each of its files is accounted for. */
final class Publication {
  final CompletableFuture<PublishOutcome> outcome = new CompletableFuture<>();

  /** The files that the ledger has not been told of. Only the publisher's thread uses it. */
  final List<Member> waiting;

  /** The object's size, which counts against the staging limit until the job ends. */
  final long bytes;

  /** Runs once the ledger has been told of every file. */
  final Runnable onRecorded;

  private final AtomicInteger open;
  private volatile boolean failed;
  private volatile boolean refused;

  Publication(List<Member> waiting, int files, long bytes, Runnable onRecorded) {
    this.bytes = bytes;
    this.onRecorded = onRecorded;
    this.waiting = new ArrayList<>(waiting);
    open = new AtomicInteger(files);
  }

  /** Accounts for files, from any thread. If one was not recorded, the object must come again. */
  void account(int files, boolean recorded) {
    if (!recorded) {
      failed = true;
    }
    if (open.addAndGet(-files) == 0) {
      outcome.complete(
          failed
              ? PublishOutcome.DISK_ERROR
              : refused ? PublishOutcome.REFUSED : PublishOutcome.SETTLED);
    }
  }

  /** Notes that a file is lost, before it is accounted for. */
  void refuse() {
    refused = true;
  }

  /** Drops the files that are still waiting. */
  void abandon() {
    Verifier.deleteAll(waiting);
    int files = waiting.size();
    waiting.clear();
    if (files > 0) {
      account(files, false);
    }
  }
}
