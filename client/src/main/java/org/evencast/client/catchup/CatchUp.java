package org.evencast.client.catchup;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.client.settings.ClientSettings;
import org.evencast.common.metrics.Health;
import org.evencast.common.threads.Threads;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Works through what the ledger holds for catch-up, beside live reception.
 *
 * <pre>
 * ledger -> a {@link Fetcher} for each stream -> {@link CatchUpAttempt} -> {@link Download} -> pipeline
 *                |-> back to NACKs, if the service is absent or unreachable
 * </pre>
 */
public final class CatchUp implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CatchUp.class);

  private static final long POLL_MS = 1000;

  private final Ledger ledger;
  private final Health health;
  private final Fetcher.Policy policy;
  private final RefetchRequests requests;
  private final CatchUpWorkers workers;
  private final Thread thread = Threads.daemon("catch-up", this::run);

  /** By the keys of the streams that are being received. */
  private final Map<Long, Fetcher> fetchers = new ConcurrentHashMap<>();

  /**
   * Sets it up; nothing happens before {@link #start}.
   *
   * @param signed whether the station believes only signed statuses, which may then name any host
   */
  public CatchUp(ClientSettings settings, boolean signed, Ledger ledger, Health health) {
    this.ledger = ledger;
    this.health = health;
    policy = new Fetcher.Policy(settings.catchUp(), settings.nack(), signed);
    requests = new RefetchRequests(settings.state());
    workers = CatchUpWorkers.create(settings.limits().incompleteFiles());
  }

  public void start() {
    thread.start();
  }

  /** Takes on a stream until {@link #detach}. */
  public Fetcher attach(StreamLedger stream, StreamAccess access) {
    Fetcher fetcher = new Fetcher(stream, access, policy, workers, health);
    fetchers.put(stream.key(), fetcher);
    return fetcher;
  }

  /** What the stream has left to catch-up waits until it is heard again. */
  public void detach(StreamLedger stream) {
    Fetcher fetcher = fetchers.remove(stream.key());
    if (fetcher != null) {
      fetcher.retire();
    }
  }

  /** The bytes of objects fetched since the start. */
  public long fetchedBytes() {
    return workers.fetchedBytes().sum();
  }

  @Override
  public void close() {
    thread.interrupt();
    try {
      workers.stop();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    try {
      while (true) {
        poll();
        Thread.sleep(POLL_MS);
      }
    } catch (InterruptedException | RejectedExecutionException e) {
      LOG.debug("Catch-up has stopped");
    }
  }

  private void poll() {
    try {
      requests.pickUp(ledger);
      Set<Long> withWork = new HashSet<>(ledger.streamsToFetch().join());
      fetchers.forEach((key, fetcher) -> fetcher.poll(withWork.contains(key), System.nanoTime()));
    } catch (CompletionException e) {
      LOG.debug("The ledger did not answer", e);
    }
  }
}
