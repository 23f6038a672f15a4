package org.evencast.client.publish;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.evencast.client.ledger.Intent;
import org.evencast.client.publish.Verified.Member;

/** The publishing of one object, which ends when each of its files is accounted for. */
final class Job {
  /** One rename that the ledger expects. */
  record Move(Job job, Intent intent, Path staged, Path directory, Delivery delivery) {}

  final CompletableFuture<Outcome> outcome = new CompletableFuture<>();

  /** The files that the ledger has not been told of. Only the publisher's thread uses it. */
  final List<Member> waiting;

  private final AtomicInteger open;
  private volatile boolean failed;

  Job(List<Member> waiting, int files) {
    this.waiting = new ArrayList<>(waiting);
    open = new AtomicInteger(files);
  }

  /** Accounts for files, from any thread. If one was not recorded, the object must come again. */
  void account(int files, boolean recorded) {
    if (!recorded) {
      failed = true;
    }
    if (open.addAndGet(-files) == 0) {
      outcome.complete(failed ? Outcome.DISK_ERROR : Outcome.SETTLED);
    }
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
