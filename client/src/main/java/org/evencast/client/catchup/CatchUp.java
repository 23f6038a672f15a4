package org.evencast.client.catchup;

import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.client.settings.ClientSettings;
import org.evencast.common.host.Host;
import org.evencast.common.metrics.Health;
import org.evencast.common.threads.Supervisor;

/**
 * Fetches over HTTP what the ledger has left to catch-up, beside live reception.
 *
 * <pre>
 * ledger -> a {@link Fetcher} for each stream -> {@link CatchUpAttempt} -> {@link Download} -> pipeline
 *                 |-> back to NACKs, if the service is absent or unreachable
 * </pre>
 */
public final class CatchUp implements AutoCloseable {
  private static final Duration POLL = Duration.ofSeconds(1);

  private final Host host;
  private final Ledger ledger;
  private final Health health;
  private final ServiceLocator.Policy policy;
  private final RefetchRequests requests;
  private final CatchUpWorkers workers;

  /** By the keys of the streams that are being received. Confined to the planner. */
  private final Map<Long, Fetcher> fetchers = new LinkedHashMap<>();

  /**
   * Sets it up; nothing happens before {@link #start}.
   *
   * @param signed whether the station believes only signed statuses, which may then name any host
   */
  public CatchUp(Host host, ClientSettings settings, boolean signed, Ledger ledger, Health health) {
    this.host = host;
    this.ledger = ledger;
    this.health = health;
    policy = new ServiceLocator.Policy(settings.catchUp(), settings.nack(), signed);
    requests = new RefetchRequests(settings.state());
    workers = new CatchUpWorkers(host, settings.limits().incompleteFiles());
  }

  public void start() {
    workers.planner.execute(this::poll);
  }

  /** Takes on a stream until {@link Fetcher#retire}. */
  public Fetcher attach(StreamLedger stream, StreamAccess access) {
    ServiceLocator locator = new ServiceLocator(host, stream, access::channelKey, policy);
    FetchSchedule schedule = new FetchSchedule(host.random());
    Fetcher fetcher = new Fetcher(stream, access, locator, schedule, workers, health);
    workers.planner.execute(() -> fetchers.put(stream.key(), fetcher));
    return fetcher;
  }

  /** The bytes of objects fetched since the start. */
  public long fetchedBytes() {
    return workers.fetchedBytes.sum();
  }

  /**
   * Has every download stop at its next block and keep what it has. The answer comes when all have,
   * which a silent service can put off for half a minute.
   */
  public CompletableFuture<?> stop() {
    return workers.stop();
  }

  @Override
  public void close() {
    workers.close();
  }

  private void poll() {
    Supervisor.follow(
        requests
            .pickUp(ledger, workers.planner)
            .thenCompose(done -> ledger.streamsToFetch())
            .thenAcceptAsync(this::pollFetchers, workers.planner)
            .whenComplete((done, failure) -> workers.planner.after(POLL, this::poll)));
  }

  private void pollFetchers(List<Long> streamsWithWork) {
    Set<Long> withWork = new HashSet<>(streamsWithWork);
    long nowNs = host.clock().nanos();
    fetchers.values().removeIf(Fetcher::isRetired);
    fetchers.forEach((key, fetcher) -> fetcher.poll(withWork.contains(key), nowNs));
  }
}
