package org.evencast.server.adapt;

/**
 * What one sample says about congestion.
 *
 * @param sent the link's rate
 * @param carried what the path's narrowest point let through, before any loss by chance
 * @param excessLoss whether more was lost than chance explains
 * @param overflow whether a queue seems to have dropped packets
 */
record Signs(double sent, double carried, boolean excessLoss, boolean overflow) {
  /**
   * @param longer the sample with the one before it. A pause of either host moves a delay from one
   *     sample to the next, so only loss is judged by one alone
   */
  static Signs of(Sample sample, Sample longer, LossFloor floor, QueueDelay queue) {
    boolean excess = floor.isExceededBy(sample);
    boolean anyOdd = excess || (sample.lost() > 0 && floor.isNegligibleIn(sample));
    Sample judged = excess ? sample : longer;
    double carried = judged.arrivedRate() / (1 - floor.share());
    return new Signs(judged.sentRate(), carried, excess, anyOdd && queue.isPresent());
  }

  /** The share of what was sent that the path carried. */
  double share() {
    return carried / sent;
  }
}
