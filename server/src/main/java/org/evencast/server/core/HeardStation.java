package org.evencast.server.core;

import java.net.InetSocketAddress;
import org.evencast.common.util.TokenBucket;
import org.evencast.server.adapt.StationRate;
import org.evencast.wire.Report;
import org.jspecify.annotations.Nullable;

/** One station as a channel sees it, with its budget for repairs. */
final class HeardStation {
  /** Above what a client of ours ever sends. */
  private static final double NACKS_PER_SECOND = 100;

  /**
   * A station that is over its budget in this many reviews has losses of its own. Before that, it
   * may only have been the first to report a common loss.
   */
  private static final int STRIKES = 3;

  private static final int CALM_REVIEWS = 10;

  /** Well under the 30 s without progress after which a limited station drops a file. */
  private static final double LONGEST_DEBT_SECONDS = 10;

  final int id;
  final StationRate rate = new StationRate();
  InetSocketAddress address;
  @Nullable Report report;
  long heardNs;
  long roundTripNs;
  long nacks;

  /** Whether it is no longer waited for: it gets no repairs, and has no say in the rate. */
  boolean dismissed;

  private final TokenBucket nackRate;
  private final TokenBucket budget;
  private double creditBytes;
  private long repairBytes;
  private boolean refusedByOperator;
  private boolean overBudget;
  private boolean limited;
  private int strikes;

  HeardStation(int id, InetSocketAddress address, double budgetBytes, long nowNs) {
    this.id = id;
    this.address = address;
    nackRate = new TokenBucket(NACKS_PER_SECOND, NACKS_PER_SECOND, nowNs);
    budget = new TokenBucket(0, budgetBytes, nowNs);
  }

  String name() {
    return report == null ? Integer.toHexString(id) : report.name();
  }

  double loss() {
    return report == null ? 0 : report.lossPpm() / 1e6;
  }

  /** The part of its loss that parity should cover. Against congestion it only adds to the load. */
  double lossToCover() {
    return Math.min(loss(), rate.lossAtAnyRate());
  }

  boolean isLimited() {
    return limited;
  }

  boolean admitNack(long nowNs) {
    boolean admitted = !dismissed && nackRate.tryTake(1, nowNs);
    overBudget |= !admitted;
    return admitted;
  }

  /** Whether it may ask for something that nobody else has. */
  boolean mayAdd(long nowNs) {
    boolean allowed = !refusedByOperator && budget.available(nowNs) > 0;
    overBudget |= !allowed;
    return allowed;
  }

  /** How many symbols it may be granted at once. On a slow link that is less than a block. */
  int affordableSymbols(int segmentSize, long nowNs) {
    return (int) Math.max(1, (budget.available(nowNs) + creditBytes) / segmentSize);
  }

  void charge(long bytes) {
    budget.take((double) bytes);
    repairBytes += bytes;
  }

  void setBudget(double bytesPerSecond, double burstBytes, long nowNs) {
    refusedByOperator = bytesPerSecond == 0;
    creditBytes = bytesPerSecond * LONGEST_DEBT_SECONDS;
    budget.resize(bytesPerSecond, burstBytes, nowNs);
  }

  /** Decides, about once a second, whether the others need protection from this station. */
  void review(boolean outlier, boolean alone) {
    if (outlier || refusedByOperator || (overBudget && limited)) {
      strikes = CALM_REVIEWS;
    } else {
      strikes = overBudget && !alone ? strikes + 1 : Math.max(0, strikes - 1);
    }
    limited = strikes >= STRIKES || (limited && strikes > 0);
    overBudget = false;
  }

  StationView view(long nowNs, boolean active) {
    return new StationView(
        id,
        name(),
        address,
        nowNs - heardNs,
        loss(),
        roundTripNs,
        report == null ? 0 : report.complete(),
        report == null ? 0 : report.pending(),
        report == null ? 0 : report.abandoned(),
        report == null || report.reading() == null ? -1 : report.heldBytes(),
        repairBytes,
        limited,
        active,
        true,
        report != null);
  }
}
