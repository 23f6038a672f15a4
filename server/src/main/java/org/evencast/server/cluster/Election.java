package org.evencast.server.cluster;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.evencast.common.db.DatabaseServer;
import org.evencast.common.db.Queries;
import org.evencast.common.db.ServerReader;
import org.evencast.common.db.Sql;
import org.evencast.common.host.Host;
import org.evencast.common.host.HostClock;
import org.evencast.common.host.Worker;
import org.evencast.common.threads.Supervisor;
import org.jspecify.annotations.Nullable;

/**
 * Wins, renews and gives up the {@link SendingLease} for one node. It reads the lease often, which
 * costs no commit, and writes twice a second. Thread-safe.
 */
public final class Election implements AutoCloseable {
  private static final Duration PULSE = Duration.ofMillis(500);

  /** It adds to a handover, and to the latency of a file that a standby has taken in. */
  private static final Duration LOOK = Duration.ofMillis(50);

  /** After so long without a look, the holder may have been as cut off, and gets a new chance. */
  private static final long BLIND_NS = Duration.ofSeconds(1).toNanos();

  /** The first pulse also loads the driver, and may make the tables. */
  private static final long FIRST_ANSWER_NS = Duration.ofSeconds(7).toNanos();

  /** How much longer a node waits that is second best. */
  private static final long DEFERENCE_NS = Duration.ofSeconds(1).toNanos();

  /** Stations and routers are still ready for a sender that comes within this of the last. */
  private static final long WARM_US = Duration.ofSeconds(10).toNanos() / 1000;

  /** The node, as its election sees it. The calls must be quick. */
  public interface Candidate {
    /** Whether it has started far enough to take over quickly. */
    boolean isReady();

    /** Why it could not send well, or empty. */
    String unfitness();

    SharedSettings settings();

    /** The lease has been won, renewed or lost, or another node is asked for. */
    void leaseChanged();

    /** The channel has an object with this stamp, which some node has queued. */
    void arrived(String channel, long stamp);

    void viewChanged(ClusterView view);
  }

  /** A state of the lease, and since when it has been seen unchanged. */
  private record Sighting(long term, long renewals, long sinceNs) {
    boolean shows(ServiceRow service) {
      return service.term == term && service.renewals == renewals;
    }
  }

  private record Pulse(long term, long atNs, boolean warm, ClusterView view) {}

  public final SendingLease lease = new SendingLease();
  private final ClusterDatabase database;
  private final Candidate candidate;
  private final HostClock clock;
  private final Queries reader;
  private final Worker watcher;
  private final NodeTable nodes;
  private final AtomicBoolean pulsing = new AtomicBoolean();
  private volatile long pulsedNs;
  private volatile boolean warm;
  private volatile boolean retired;
  private volatile long askedToYield = SendingLease.NONE;

  /** Whether no other node is known to have sent since this one did. */
  private volatile boolean sentLast = true;

  // Confined to the watcher.
  private @Nullable Sighting sighting;
  private long lookedNs;
  private long lastArrival;

  public Election(Host host, DatabaseServer server, ClusterDatabase database, Candidate candidate) {
    this.database = database;
    this.candidate = candidate;
    clock = host.clock();
    pulsedNs = clock.nanos() + FIRST_ANSWER_NS;
    reader = new ServerReader(server);
    watcher = host.newWorker("lease-watch", 1);
    nodes = new NodeTable(database.frame.session, database.frame.node);
  }

  public void start() {
    pulse(null);
    database.timer.every(PULSE, () -> pulse(null));
    watcher.every(LOOK, this::look);
  }

  /** Whether the present term began soon after another. */
  public boolean isWarm() {
    return warm;
  }

  /** Whether another node has been asked for in the present term. */
  public boolean isAskedToYield() {
    return askedToYield != SendingLease.NONE && askedToYield == lease.term();
  }

  /** How long the database has not answered a pulse. */
  public Duration silence() {
    return Duration.ofNanos(clock.nanos() - pulsedNs);
  }

  /**
   * Lets another node take over at once. The caller must have fallen silent.
   *
   * @param heir null for the one that was asked for, or else any
   */
  public CompletableFuture<?> release(long term, @Nullable String heir) {
    lease.end(term);
    return database.submit(
        (sql, service) -> {
          if (service.term == term && service.holder == database.frame.session) {
            service.holder = 0;
            service.released = true;
            service.renewals++;
            service.renewedUs = service.nowUs;
            service.heir = requireNonNullElse(heir, service.heir);
          }
          return true;
        });
  }

  /** From now on it does not bid. */
  public void retire() {
    retired = true;
  }

  /** Tells the other nodes that this one has stopped. */
  @Override
  public void close() {
    retire();
    watcher.close();
    // On its own thread, since a look at a database that is away holds the connection.
    Supervisor.follow(watcher.ended().thenRun(this::closeReader));
    Supervisor.follow(database.submit((sql, service) -> nodes.leave(sql)));
  }

  private void closeReader() {
    try {
      reader.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void look() {
    long held = lease.term();
    try {
      ServiceRow service = reader.read(sql -> readLease(sql, held));
      if (held == SendingLease.NONE) {
        bidIfDue(service);
      } else if (service.term != held) {
        lose(held);
      } else if (!service.heir.isEmpty() && askedToYield != held) {
        askedToYield = held;
        candidate.leaseChanged();
      }
    } catch (IOException e) {
      sighting = null; // The pulse reports why.
    }
  }

  private ServiceRow readLease(Sql sql, long held) throws SQLException {
    ServiceRow service = ServiceRow.read(sql);
    if (held == SendingLease.NONE) {
      lastArrival = 0;
    } else {
      ChannelTable.arrivalsAfter(sql, lastArrival)
          .forEach(
              (channel, stamp) -> {
                lastArrival = Math.max(lastArrival, stamp);
                candidate.arrived(channel, stamp);
              });
    }
    return service;
  }

  private void bidIfDue(ServiceRow service) {
    long nowNs = clock.nanos();
    if (sighting == null || !sighting.shows(service) || nowNs - lookedNs > BLIND_NS) {
      sighting = new Sighting(service.term, service.renewals, nowNs);
    }
    lookedNs = nowNs;
    if (service.holder != 0) {
      sentLast = service.holder == database.frame.session;
    }
    if (!retired && candidate.isReady() && nowNs - sighting.sinceNs >= patienceNs(service)) {
      pulse(sighting);
    }
  }

  /** The node that sent last comes first after a doubt, since only it can keep the streams. */
  private long patienceNs(ServiceRow service) {
    boolean invited = service.heir.isEmpty() || service.heir.equals(database.frame.node);
    return (service.released && invited ? 0 : SendingLease.LENGTH.toNanos())
        + (candidate.unfitness().isEmpty() ? 0 : DEFERENCE_NS)
        + (service.isInDoubt() && !sentLast ? DEFERENCE_NS : 0);
  }

  private void pulse(@Nullable Sighting bid) {
    if (pulsing.compareAndSet(false, true)) {
      long held = lease.term();
      Supervisor.follow(
          database
              .submit((sql, service) -> beat(sql, service, held, bid))
              .thenAccept(pulse -> follow(pulse, held)));
    }
  }

  private Pulse beat(Sql sql, ServiceRow service, long held, @Nullable Sighting bid)
      throws SQLException {
    long session = database.frame.session;
    long term = SendingLease.NONE;
    boolean recent = Math.abs(service.nowUs - service.renewedUs) < WARM_US;
    if (service.term == held && service.holder == session) {
      term = held;
    } else if (held == SendingLease.NONE && bid != null && bid.shows(service) && !retired) {
      term = database.ids().next();
      service.term = term;
      service.holder = session;
      service.released = false;
      service.heir = "";
    }
    if (term != SendingLease.NONE) {
      service.renewals++;
      service.renewedUs = service.nowUs;
    }
    nodes.report(sql, service, candidate.unfitness(), candidate.settings());
    return new Pulse(term, clock.nanos(), recent, nodes.view(sql, service, candidate.settings()));
  }

  private void follow(Pulse pulse, long held) {
    pulsedNs = clock.nanos();
    if (pulse.term == SendingLease.NONE) {
      lose(held);
    } else {
      if (pulse.term == held) {
        lease.renew(held, pulse.atNs);
      } else {
        warm = pulse.warm;
        sentLast = true;
        lease.begin(pulse.term, pulse.atNs);
      }
      candidate.leaseChanged();
    }
    candidate.viewChanged(pulse.view);
    pulsing.set(false);
  }

  private void lose(long term) {
    if (lease.end(term)) {
      candidate.leaseChanged();
    }
  }
}
