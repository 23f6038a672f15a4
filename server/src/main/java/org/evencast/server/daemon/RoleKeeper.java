package org.evencast.server.daemon;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.evencast.common.bucket.Bucket;
import org.evencast.common.bucket.BucketException;
import org.evencast.common.db.DatabaseServer;
import org.evencast.common.host.Worker;
import org.evencast.common.metrics.Metrics;
import org.evencast.common.threads.Supervisor;
import org.evencast.server.cluster.ClusterDatabase;
import org.evencast.server.cluster.ClusterView;
import org.evencast.server.cluster.Election;
import org.evencast.server.cluster.SendingLease;
import org.evencast.server.cluster.SharedSettings;
import org.evencast.server.cluster.Succession;
import org.evencast.server.cluster.TermChannels;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.store.ContentStore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts a node's channels on the air while it has the lease, and takes them off when it loses that,
 * is asked to hand over, or finds that another node would do better. Changes of role run on a
 * thread of their own, one at a time.
 */
final class RoleKeeper implements Election.Candidate {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);

  /** A sender bears its own trouble for this long, in which most passes or shows at all nodes. */
  private static final long FORBEARANCE_NS = Duration.ofSeconds(3).toNanos();

  private static final String STARTING = "it is starting";

  private final SendingRuntime runtime;
  private final ChannelSet channels;
  private final ClusterDatabase database;
  private final Bucket bucket;
  private final ContentStore contents;
  private final NodeFitness fitness;
  private final NodeIntakes intakes;
  private final boolean alwaysSettles;
  private final Election election;
  private final Worker thread;
  private final AtomicBoolean awake = new AtomicBoolean();
  private final AtomicLong takeovers = new AtomicLong();
  private final CompletableFuture<Boolean> rehearsed = new CompletableFuture<>();
  private final CompletableFuture<Boolean> offered = new CompletableFuture<>();
  private volatile ClusterView view = ClusterView.UNKNOWN;

  /** The term for which channels are open, or are being opened. */
  private volatile long termServed = SendingLease.NONE;

  /** The same, once all of them are. */
  private volatile long termOnAir = SendingLease.NONE;

  // Guarded by this.
  private long fitNs;
  private boolean stopped;

  RoleKeeper(
      Backing.Parts parts,
      DatabaseServer server,
      ClusterDatabase database,
      Bucket bucket,
      ContentStore contents,
      NodeFitness fitness,
      NodeIntakes intakes,
      boolean alwaysSettles) {
    this.alwaysSettles = alwaysSettles;
    runtime = parts.runtime();
    channels = parts.channels();
    this.database = database;
    this.bucket = bucket;
    this.contents = contents;
    this.fitness = fitness;
    this.intakes = intakes;
    election = new Election(runtime.host, server, database, this);
    thread = runtime.host.newWorker("role", 1);
    export(parts.metrics());
  }

  void start() {
    runtime.loop.run(
        () -> runtime.sockets.sendOnlyIf(nowNs -> election.lease.allows(termOnAir, nowNs)));
    election.start();
    thread.execute(this::rehearse);
  }

  /** Completes once the other nodes can see that this one has finished starting. */
  CompletableFuture<?> ready() {
    return offered;
  }

  @Override
  public long termOnAir() {
    return termOnAir;
  }

  boolean isSending() {
    return election.lease.allows(termOnAir, runtime.clock.nanos());
  }

  ClusterView view() {
    return view;
  }

  Duration databaseSilence() {
    return election.silence();
  }

  List<Backing.TakenUp> takeUp(List<ChannelConfig> configs) throws IOException {
    List<Backing.TakenUp> taken = new ArrayList<>();
    for (TermChannels.Opened opened :
        new TermChannels(database, termServed, contents, runtime.signer).open(configs)) {
      taken.add(takeUp(opened));
    }
    return taken;
  }

  /** Stations join a source-specific channel anew for each node, so that one settles again. */
  private Backing.TakenUp takeUp(TermChannels.Opened opened) throws IOException {
    ChannelConfig config = opened.config();
    boolean warm =
        termOnAir == SendingLease.NONE
            && election.isWarm()
            && opened.continues()
            && !alwaysSettles
            && !config.destination().sourceSpecific();
    return new Backing.TakenUp(
        opened.store(),
        opened.queue(),
        intakes.counters(config.name()),
        opened.keys(),
        warm,
        intakes::feed);
  }

  /** Hands over, if it has the lease, and never takes it again. */
  synchronized void stop() {
    stopped = true;
    election.retire();
    thread.close();
    long term = election.lease.term();
    if (term != SendingLease.NONE) {
      runtime.host.await(handOver(term, null, "it is stopping"), SendingLease.LENGTH);
    }
  }

  void leave() {
    election.close();
  }

  @Override
  public boolean isReady() {
    return fitness.isReady() && rehearsed.isDone();
  }

  @Override
  public String unfitness() {
    String unfit = fitness.unfitness();
    return unfit.isEmpty() && !isReady() ? STARTING : unfit;
  }

  @Override
  public SharedSettings settings() {
    return fitness.settings();
  }

  @Override
  public void leaseChanged() {
    runtime.loop.execute(runtime.sockets::wake);
    if (awake.compareAndSet(false, true)) {
      thread.execute(this::follow);
    }
  }

  @Override
  public void arrived(String channel, long stamp) {
    intakes.arrived(channel, stamp);
  }

  @Override
  public void viewChanged(ClusterView now) {
    now.warnings().stream()
        .filter(warning -> !view.warnings().contains(warning))
        .forEach(warning -> LOG.warn("Cluster: {}", warning));
    view = now;
    if (isReady()
        && now.nodes().stream()
            .noneMatch(
                node -> node.name().equals(database.node()) && node.trouble().equals(STARTING))) {
      offered.complete(true);
    }
    intakes.follow(now);
  }

  private synchronized void follow() {
    awake.set(false);
    long term = election.lease.term();
    if (termServed != SendingLease.NONE && termServed != term) {
      LOG.warn("This node has lost the lease, and stands by");
      standBy();
    }
    if (term == SendingLease.NONE || stopped) {
      return;
    }
    String unfit = fitness.unfitness();
    if (unfit.isEmpty() || termServed == SendingLease.NONE) {
      fitNs = runtime.clock.nanos();
    }
    Optional<String> better = view.fitStandbys().stream().findFirst();
    if (election.isAskedToYield()) {
      Supervisor.follow(handOver(term, null, "that was asked for"));
    } else if (better.isPresent() && runtime.clock.nanos() - fitNs > FORBEARANCE_NS) {
      Supervisor.follow(handOver(term, better.get(), unfit));
    } else if (termOnAir != term) {
      takeOver(term);
    }
  }

  /**
   * Opens and closes the channels with no lease, so that nothing is sent or written. The first time
   * takes far longer than the next, since it loads the code, and that would go into a gap.
   */
  private synchronized void rehearse() {
    try {
      if (!stopped) {
        channels.goOnAir();
      }
    } catch (IOException e) {
      fitness.noteFault(String.valueOf(e.getMessage()));
    } catch (CancellationException e) {
      // The node is stopping.
    }
    channels.standBy();
    rehearsed.complete(true);
  }

  /** After a failure, the next renewal of the lease brings another try. */
  private void takeOver(long term) {
    termServed = term;
    try {
      Succession.run(database, term, bucket);
      channels.goOnAir();
      termOnAir = term;
      runtime.loop.execute(runtime.sockets::wake);
      fitness.clearFault();
      takeovers.incrementAndGet();
      election.report();
      LOG.info("This node is sending");
    } catch (IOException e) {
      channels.standBy();
      fitness.noteFault((e instanceof BucketException ? "bucket: " : "") + e.getMessage());
    } catch (CancellationException e) {
      channels.standBy();
    }
  }

  private CompletableFuture<?> handOver(long term, @Nullable String heir, String reason) {
    LOG.info("This node hands over: {}", reason);
    standBy();
    return election.release(term, heir);
  }

  private void standBy() {
    channels.standBy();
    termOnAir = SendingLease.NONE;
    termServed = SendingLease.NONE;
  }

  private void export(Metrics metrics) {
    metrics.gauge(
        "sending",
        "1 while this node of a cluster has the channels on the air.",
        () -> isSending() ? 1 : 0);
    metrics.gauge(
        "standbys",
        "The nodes of its cluster that could take over.",
        () -> view.fitStandbys().size());
    metrics.gauge(
        "nodes_differing",
        "The other nodes whose settings differ from this one's.",
        () -> view.differences().size());
    metrics.counter("takeovers", "How often this node has begun to send.", takeovers::get);
  }
}
