package org.evencast.client.catchup;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.io.IOException;
import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;
import org.evencast.client.catchup.Download.Result;
import org.evencast.client.catchup.FetchSchedule.Conduct;
import org.evencast.client.core.Cause;
import org.evencast.client.ledger.CauseTexts;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.common.files.FileNames;
import org.evencast.common.metrics.Health;
import org.evencast.common.threads.Supervisor;
import org.evencast.common.util.Ranges;
import org.jspecify.annotations.Nullable;

/**
 * One stream's catch-up: runs the attempts that its {@link FetchSchedule} asks for, and tells the
 * ledger and the health how they went. The public methods are for the packet loop, and all others
 * run on the planner.
 */
public final class Fetcher {
  private final StreamLedger stream;
  private final StreamAccess access;
  private final ServiceLocator locator;
  private final FetchSchedule schedule;
  private final CatchUpWorkers workers;
  private final Health health;
  private final WaitingDownloads waiting;
  private volatile boolean hasWork;

  Fetcher(
      StreamLedger stream,
      StreamAccess access,
      ServiceLocator locator,
      FetchSchedule schedule,
      CatchUpWorkers workers,
      Health health) {
    this.stream = stream;
    this.access = access;
    this.locator = locator;
    this.schedule = schedule;
    this.workers = workers;
    this.health = health;
    waiting = new WaitingDownloads(workers.planner);
  }

  /** Takes the URL and the first retained object from the stream's status, and who sent that. */
  public void onStatus(@Nullable String url, InetAddress sender, long firstRetained) {
    locator.onStatus(url, sender, firstRetained);
  }

  /** Whether multicast should count on it, by giving up early and keeping what it has staged. */
  public boolean isWorking() {
    return locator.service() != null && !schedule.isUnreachable();
  }

  /** Whether the ledger had left anything to it, a second ago. */
  public boolean hasWork() {
    return hasWork;
  }

  /** The stream is no longer received. What it has left to catch-up waits until it is again. */
  public void retire() {
    workers.planner.execute(
        () -> {
          schedule.retire();
          health.clear(locator.subject);
        });
  }

  /** Starts an attempt if one is due. */
  void poll(boolean hasWork, long nowNs) {
    this.hasWork = hasWork;
    if (locator.isKnown() && schedule.begins(hasWork, nowNs)) {
      workers.attempts.take(this::attempt);
    }
  }

  boolean isRetired() {
    return schedule.isRetired();
  }

  private void attempt() {
    CatchUpClient service = locator.service();
    CompletableFuture<?> ended = service == null ? doWithoutService() : fetchFrom(service);
    Supervisor.follow(
        ended.whenCompleteAsync(
            (done, failure) -> {
              schedule.attemptEnded();
              workers.attempts.giveBack();
            },
            workers.planner));
  }

  private CompletableFuture<?> doWithoutService() {
    schedule.noService();
    health.clear(locator.subject);
    return stream
        .toFetch(0)
        .thenAcceptAsync(
            objects -> {
              if (locator.hasReturnPath()) {
                access.handBack(objects);
              } else {
                lose(objects, CauseTexts.NO_WAY_TO_ASK);
              }
            },
            workers.planner);
  }

  private CompletableFuture<?> fetchFrom(CatchUpClient service) {
    CatchUpAttempt attempt = new CatchUpAttempt(workers, stream, access, service, waiting);
    return attempt
        .run(schedule.isUnreachable())
        .thenCompose(done -> conclude(attempt, service).thenApply(concluded -> true));
  }

  private CompletableFuture<?> conclude(CatchUpAttempt attempt, CatchUpClient service) {
    // An HTTP status is not signed, so "gone" counts only where the stream's status agrees. An
    // object that the server retains and cannot read is given up through its file lists.
    Ranges gone = attempt.objects(Result.GONE);
    gone.remove(locator.firstRetained(), Long.MAX_VALUE);
    lose(gone, CauseTexts.RETENTION_PASSED);
    lose(attempt.objects(Result.TOO_LARGE), CauseTexts.of(Cause.STAGING_LIMIT));
    loseHopeless(
        attempt.objects(Result.MISMATCH),
        attempt.objects(Result.BAD_FRAME),
        attempt.objects(Result.WAITING));

    IOException failure = attempt.failure();
    boolean waits = failure == null && !attempt.objects(Result.WAITING).isEmpty();
    schedule.judge(conductOf(failure), waits || !attempt.objects(Result.SETTLED).isEmpty());
    if (failure instanceof CatchUpClient.BusyException busy) {
      schedule.pauseFor(busy.retryAfter);
    }
    if (failure == null || !schedule.isUnreachable()) {
      health.clear(locator.subject);
      return completedFuture(true);
    }
    String reason = FileNames.printable(CatchUpClient.explain(failure));
    health.report(locator.subject, "cannot use " + service.base() + ": " + reason);
    return stream.toFetch(0).thenAcceptAsync(this::stopWaitingFor, workers.planner);
  }

  /** What waits for a service that may never come back must not crowd out live reception. */
  private void stopWaitingFor(Ranges objects) {
    if (locator.hasReturnPath()) {
      access.handBack(objects);
    } else {
      access.evict(objects);
    }
  }

  /** Damage to a compressed object may show in either way, so both count towards one limit. */
  private void loseHopeless(Ranges mismatches, Ranges badFrames, Ranges undecided) {
    Ranges spoiled = mismatches.copy();
    spoiled.addAll(badFrames);
    Ranges hopeless = schedule.judgeMismatches(spoiled, undecided);
    for (long object = hopeless.next(0);
        object != Ranges.NONE;
        object = hopeless.next(object + 1)) {
      stream.cannotFetch(
          object,
          object + 1,
          badFrames.contains(object) ? CauseTexts.BAD_FRAME : CauseTexts.HASH_MISMATCH);
    }
  }

  private void lose(Ranges objects, String cause) {
    for (int run = 0; run < objects.runs(); run++) {
      stream.cannotFetch(objects.start(run), objects.end(run), cause);
    }
  }

  private static Conduct conductOf(@Nullable IOException failure) {
    if (failure == null) {
      return Conduct.ANSWERED;
    }
    return failure instanceof CatchUpClient.BusyException ? Conduct.BUSY : Conduct.FAILED;
  }
}
