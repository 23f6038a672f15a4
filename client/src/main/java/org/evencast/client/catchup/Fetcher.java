package org.evencast.client.catchup;

import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.evencast.client.catchup.Download.Result;
import org.evencast.client.core.Cause;
import org.evencast.client.ledger.Causes;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.common.files.FileNames;
import org.evencast.common.metrics.Health;
import org.evencast.common.util.Ranges;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One stream's catch-up: where it fetches from, when it tries, and what it makes of failure. */
public final class Fetcher {
  private static final Logger LOG = LoggerFactory.getLogger(Fetcher.class);

  /** Stations that lost the same files start at different times within this. */
  private static final long JITTER_NS = TimeUnit.SECONDS.toNanos(1);

  /** The pause doubles from a second up to about a minute. */
  private static final int MOST_DOUBLINGS = 6;

  /** After this many fruitless rounds in a row, the service counts as unreachable. */
  private static final int PATIENCE = 3;

  /** A busy service will have room, and NACKs from all who wait for it would not be cheaper. */
  private static final int BUSY_PATIENCE = 8;

  private static final int MAX_MISMATCHES = 3;

  /** What the station's settings allow. */
  record Policy(@Nullable URI configured, boolean returnPath, boolean signed) {}

  private final StreamLedger stream;
  private final StreamAccess access;
  private final Policy policy;
  private final CatchUpWorkers workers;
  private final Health health;
  private final String subject;

  // Written on the packet loop.
  private @Nullable String announced;
  private @Nullable InetAddress sender;
  private boolean warned;
  private volatile long retained;
  private volatile boolean heard;
  private volatile boolean retired;
  private volatile @Nullable CatchUpClient service;

  // Handed between the thread that schedules and the one that runs a round.
  private final Map<Long, Integer> mismatches = new HashMap<>();
  private volatile boolean running;
  private volatile boolean unreachable;
  private boolean scheduled;
  private long dueNs;
  private int fruitlessRounds;

  Fetcher(
      StreamLedger stream,
      StreamAccess access,
      Policy policy,
      CatchUpWorkers workers,
      Health health) {
    this.stream = stream;
    this.access = access;
    this.policy = policy;
    this.workers = workers;
    this.health = health;
    this.subject = "catch-up for " + stream.id().channel() + " of " + stream.id().server();
    // A stock NORM sender has no service, and no status that would say so.
    heard = stream.id().epoch() == 0;
    use(heard ? null : policy.configured);
  }

  /** Takes note of the URL in the stream's status, and of where that came from. */
  public void announced(@Nullable String url, InetAddress from) {
    if (heard && Objects.equals(url, announced) && from.equals(sender)) {
      return;
    }
    announced = url;
    sender = from;
    if (policy.configured == null && policy.returnPath) {
      URI allowed = url == null ? null : ServiceAddress.of(url, from, policy.signed);
      if (url != null && allowed == null && !warned) {
        warned = true;
        LOG.warn(
            "{}: not using {}, which is not the sender's address; to use it, set 'catch-up' to it",
            subject,
            FileNames.printable(url));
      }
      use(allowed);
    }
    heard = true;
  }

  /** Takes note of the first object that the stream's status says is retained. */
  public void retainedFrom(long object) {
    retained = object;
  }

  /** Whether multicast should count on it, by giving up early and keeping what it has staged. */
  public boolean isWorking() {
    return service != null && !unreachable;
  }

  /** Starts a round if one is due. */
  void poll(boolean hasWork, long nowNs) {
    if (running || !heard) {
      return;
    }
    if (!hasWork && !unreachable) {
      scheduled = false;
      fruitlessRounds = 0;
    } else if (!scheduled) {
      scheduled = true;
      long pauseNs =
          fruitlessRounds == 0 ? 0 : JITTER_NS << Math.min(fruitlessRounds - 1, MOST_DOUBLINGS);
      dueNs =
          nowNs
              + pauseNs / 2
              + ThreadLocalRandom.current().nextLong(Math.max(JITTER_NS, pauseNs / 2));
    } else if (nowNs - dueNs >= 0) {
      scheduled = false;
      running = true;
      workers.rounds().execute(this::runRound);
    }
  }

  void retire() {
    retired = true;
    health.clear(subject);
  }

  private void use(@Nullable URI base) {
    service = base == null ? null : new CatchUpClient(base, stream.id(), access::channelKey);
    stream.offerCatchUp(base != null);
  }

  private void runRound() {
    try {
      CatchUpClient current = service;
      if (current != null) {
        fetchFrom(current);
      } else {
        recover();
        Ranges objects = stream.toFetch(0).join();
        if (policy.returnPath) {
          access.handBack(objects);
        } else {
          lose(objects, Causes.NO_WAY_TO_ASK);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (CompletionException e) {
      LOG.debug("{}: the ledger did not answer", subject, e);
    } finally {
      running = false;
    }
  }

  private void fetchFrom(CatchUpClient current) throws InterruptedException {
    CatchUpAttempt round = new CatchUpAttempt(workers, stream, access, current);
    IOException failure = unreachable ? probe(current) : null;
    if (failure == null) {
      round.run();
      failure = round.failure();
    }
    Ranges gone = round.objects(Result.GONE);
    // An HTTP status is not signed. Of one that it cannot read, the server tells in its file lists.
    gone.remove(retained, Long.MAX_VALUE);
    lose(gone, Causes.RETENTION_PASSED);
    lose(round.objects(Result.TOO_LARGE), Causes.of(Cause.STAGING_LIMIT));
    countMismatches(round.objects(Result.MISMATCH));
    boolean fruitful = !round.objects(Result.SETTLED).isEmpty();
    fruitlessRounds = fruitful || (unreachable && failure == null) ? 0 : fruitlessRounds + 1;
    if (failure == null || retired) {
      recover();
    } else if (unreachable
        || fruitlessRounds
            >= (failure instanceof CatchUpClient.BusyException ? BUSY_PATIENCE : PATIENCE)) {
      unreachable = true;
      health.report(
          subject,
          "cannot use "
              + current.base()
              + ": "
              + FileNames.printable(CatchUpClient.describe(failure)));
      // What waits for a service that may never come back must not crowd out live reception.
      Ranges objects = stream.toFetch(0).join();
      access.evict(objects);
      if (policy.returnPath) {
        access.handBack(objects);
      }
    }
  }

  /** Its work may all have gone back to NACKs, so ask for the stream's first object. */
  private static @Nullable IOException probe(CatchUpClient current) {
    try {
      current.info(0);
      return null;
    } catch (IOException e) {
      return e;
    }
  }

  private void recover() {
    unreachable = false;
    health.clear(subject);
  }

  private void countMismatches(Ranges objects) {
    mismatches.keySet().removeIf(object -> !objects.contains(object));
    for (long object = objects.next(0); object != Ranges.NONE; object = objects.next(object + 1)) {
      if (mismatches.merge(object, 1, Integer::sum) >= MAX_MISMATCHES) {
        stream.cannotFetch(object, object + 1, Causes.HASH_MISMATCH);
      }
    }
  }

  private void lose(Ranges objects, String cause) {
    for (int run = 0; run < objects.runs(); run++) {
      stream.cannotFetch(objects.start(run), objects.end(run), cause);
    }
  }
}
