package org.evencast.common.util;

/**
 * Limits a rate. It starts full, and {@link #take} may run it into debt, so that a caller can check
 * first and learn the exact cost later. Confined to one thread.
 */
public final class TokenBucket {
  private double perNs;
  private double depth;
  private double tokens;
  private long filledNs;

  public TokenBucket(double perSecond, double depth, long nowNs) {
    this.perNs = perSecond / 1e9;
    this.depth = depth;
    this.tokens = depth;
    this.filledNs = nowNs;
  }

  /** Changes the rate and depth, keeping what was earned so far. */
  public void resize(double perSecond, double depth, long nowNs) {
    tokens = Math.min(available(nowNs), depth);
    this.perNs = perSecond / 1e9;
    this.depth = depth;
  }

  public double depth() {
    return depth;
  }

  /** The tokens at hand; negative in debt. */
  public double available(long nowNs) {
    if (nowNs > filledNs) {
      tokens = Math.min(depth, tokens + (nowNs - filledNs) * perNs);
      filledNs = nowNs;
    }
    return tokens;
  }

  public void take(double amount) {
    tokens -= amount;
  }

  public boolean tryTake(double amount, long nowNs) {
    if (available(nowNs) < amount) {
      return false;
    }
    tokens -= amount;
    return true;
  }

  /** Forfeits the tokens above {@code most}. */
  public void trim(double most, long nowNs) {
    tokens = Math.min(available(nowNs), most);
  }

  /** When {@code amount} tokens will be at hand; an hour ahead at the latest. */
  public long readyAt(double amount, long nowNs) {
    double lack = amount - available(nowNs);
    return lack <= 0 ? nowNs : nowNs + (long) Math.min(3.6e12, lack / perNs + 1);
  }
}
