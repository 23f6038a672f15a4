package org.evencast.client.core;

import java.util.List;
import org.evencast.wire.Heartbeat;
import org.evencast.wire.Request;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a stream asks for repair, and when it reports. Each round asks for all that is
 * lacking: the server leaves out what is already on its way.
 */
final class NackScheduler {
  /** NACKs a second from all stations together, which with their reports stays under 2,000. */
  private static final double GROUP_NACKS_PER_SECOND = 900;

  private static final double MAX_NACKS_PER_SECOND = 50;
  private static final int MAX_NACKS_PER_ROUND = 4;

  /** Spreads the NACKs for a common loss, so that they do not overrun the server's socket. */
  private static final long JITTER_NS_PER_STATION = 100_000;

  private static final long MAX_JITTER_NS = 1_000_000_000;
  private static final long RETRY_SLACK_NS = 60_000_000;
  private static final long MAX_RETRY_NS = 5_000_000_000L;

  /** A sender that has been silent this long cannot be expected to answer. */
  private static final long SILENCE_NS = 5_000_000_000L;

  private static final long UNANSWERED_NS = 3_000_000_000L;

  /** Receipts that have piled up go in extra reports, at most 500 a second from all stations. */
  private static final long BACKLOG_GAP_NS_PER_STATION = 2_000_000;

  private static final long LEAST_BACKLOG_GAP_NS = 50_000_000;

  private final Assemblies assemblies;
  private final ReceiverResources resources;
  private final SenderState sender;
  private final NackSender out;

  private @Nullable Heartbeat heartbeatAtAsking;
  private long roundTripNs;

  private long askNs = ReceiverCore.NEVER;
  private long reportNs = ReceiverCore.NEVER;
  private long askedNs;
  private long holdUntilNs;
  private long unansweredSinceNs = ReceiverCore.NEVER;
  private int fruitlessRounds;

  NackScheduler(
      SenderState sender,
      Assemblies assemblies,
      ReceiverResources resources,
      NackSender out,
      long nowNs) {
    this.assemblies = assemblies;
    this.resources = resources;
    this.out = out;
    this.sender = sender;
    holdUntilNs = nowNs;
    askedNs = nowNs - MAX_RETRY_NS;
  }

  /** The sender has said how far it has sent. */
  void onHeartbeat(Heartbeat latest, long advertisedRoundTripNs, long nowNs) {
    roundTripNs = Math.min(MAX_RETRY_NS, advertisedRoundTripNs);
    if (!resources.settings().nack()) {
      return;
    }
    long dueNs = dueAt();
    if (!sender.isStock() && reportNs == ReceiverCore.NEVER) {
      reportNs = nowNs + jitter(Math.min(MAX_JITTER_NS, 2 * spreadNs(latest) + 100_000_000));
    }
    if (!sender.isStock() && reportNs > nowNs + 2 * reportIntervalNs(latest)) {
      reportNs = nowNs + jitter(reportIntervalNs(latest));
    }
    if (!sender.isStock() && latest.reportIntervalMs() <= Heartbeat.SHORTEST_REPORT_INTERVAL_MS) {
      reportNs = nowNs; // The server steers by the reading of this heartbeat, so it must be fresh.
    }
    if (askNs > nowNs + spreadNs(latest)) {
      RepairRequests lacking = requests(latest, 1);
      if (lacking.nacks.isEmpty()) {
        onRepair();
      } else {
        // A stock sender does not allow for repairs in flight, so it gets a full round's time.
        boolean isNew =
            !sender.isStock()
                && (heartbeatAtAsking == null || lacking.goesBeyond(heartbeatAtAsking));
        long soonNs = nowNs + jitter(spreadNs(latest));
        askNs = Math.min(askNs, isNew ? soonNs : Math.max(soonNs, askedNs + retryNs()));
      }
    }
    if (dueAt() < dueNs) {
      resources.wake().run();
    }
  }

  /** Sends a report now, if the station may and the sender has been heard. */
  void report(long nowNs) {
    Heartbeat latest = sender.heartbeat();
    if (resources.settings().nack() && !sender.isStock() && latest != null) {
      transmit(List.of(), latest, nowNs);
    }
  }

  /** A repair has helped. */
  void onRepair() {
    fruitlessRounds = 0;
    unansweredSinceNs = ReceiverCore.NEVER;
  }

  /** The station cannot take what it has now; asking for more would make that worse. */
  void holdOff(long untilNs) {
    holdUntilNs = Math.max(holdUntilNs, untilNs);
  }

  /** Whether asking has been working, or has not been tried. */
  boolean isAnswered(long nowNs) {
    return resources.settings().nack()
        && unansweredSinceNs > nowNs - UNANSWERED_NS - 2 * roundTripNs;
  }

  /** Sends what is due, and returns when more will be. */
  long poll(long nowNs) {
    if (dueAt() > nowNs) {
      return dueAt();
    }
    Heartbeat latest = sender.heartbeat();
    if (latest == null || sender.heartbeatAgeNs(nowNs) > SILENCE_NS) {
      askNs = ReceiverCore.NEVER;
      reportNs = ReceiverCore.NEVER;
      return ReceiverCore.NEVER;
    }
    if (askNs <= nowNs) {
      ask(latest, nowNs);
    }
    if (reportNs <= nowNs) {
      transmit(List.of(), latest, nowNs);
    }
    return dueAt();
  }

  private long dueAt() {
    return Math.min(askNs, reportNs);
  }

  private void ask(Heartbeat latest, long nowNs) {
    double rate = GROUP_NACKS_PER_SECOND / Math.max(1, latest.stations());
    rate = Math.max(0.05, Math.min(MAX_NACKS_PER_SECOND, rate));
    resources.nackBudget().resize(rate, 1 + rate / 5, nowNs);
    askNs = Math.max(holdUntilNs, resources.nackBudget().readyAt(1, nowNs));
    if (askNs > nowNs) {
      return;
    }
    askNs = ReceiverCore.NEVER;
    int most = (int) Math.min(MAX_NACKS_PER_ROUND, resources.nackBudget().available(nowNs));
    List<List<Request>> nacks = requests(latest, most).nacks;
    if (nacks.isEmpty()) {
      return;
    }
    resources.nackBudget().take(nacks.size());
    nacks.forEach(requests -> transmit(requests, latest, nowNs));
    heartbeatAtAsking = latest;
    askedNs = nowNs;
    unansweredSinceNs = Math.min(unansweredSinceNs, nowNs);
    fruitlessRounds = Math.min(16, fruitlessRounds + 1);
    askNs = nowNs + retryNs() + jitter(spreadNs(latest));
  }

  private void transmit(List<Request> requests, Heartbeat latest, long nowNs) {
    out.send(requests, nowNs);
    if (!sender.isStock()) {
      long intervalNs = reportIntervalNs(latest);
      // At the shortest interval the heartbeats prompt the reports, unless one is lost.
      boolean prompted = latest.reportIntervalMs() <= Heartbeat.SHORTEST_REPORT_INTERVAL_MS;
      long nextNs = nowNs + (prompted ? 2 * intervalNs : intervalNs / 2) + jitter(intervalNs);
      if (out.hasReceiptsLeft()) {
        long gapNs = Math.max(LEAST_BACKLOG_GAP_NS, BACKLOG_GAP_NS_PER_STATION * latest.stations());
        // Only a report has room for them, so NACKs must not keep putting it off.
        nextNs = Math.min(Math.min(nextNs, nowNs + gapNs), requests.isEmpty() ? nextNs : reportNs);
      }
      reportNs = nextNs;
    }
  }

  private static long reportIntervalNs(Heartbeat latest) {
    return Math.min(
            60_000, Math.max(Heartbeat.SHORTEST_REPORT_INTERVAL_MS, latest.reportIntervalMs()))
        * 1_000_000L;
  }

  private RepairRequests requests(Heartbeat latest, int maxNacks) {
    return new RepairRequests(assemblies, latest, maxNacks, resources.staging().roomToAsk());
  }

  /** A round trip and some slack, doubled for each fruitless round after the second. */
  private long retryNs() {
    // A stock sender gathers NACKs for five round trips before it answers.
    long onceNs = (sender.isStock() ? 7 * roundTripNs : roundTripNs * 5 / 4) + RETRY_SLACK_NS;
    return Math.max(onceNs, Math.min(MAX_RETRY_NS, onceNs << Math.max(0, fruitlessRounds - 2)));
  }

  private static long spreadNs(Heartbeat latest) {
    return Math.min(MAX_JITTER_NS, JITTER_NS_PER_STATION * (latest.stations() + 10L));
  }

  private long jitter(long mostNs) {
    return resources.random().nextLong(mostNs);
  }
}
