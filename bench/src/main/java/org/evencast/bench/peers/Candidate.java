package org.evencast.bench.peers;

import org.evencast.common.units.Rate;

/**
 * One way to set a program up.
 *
 * @param wireRate counts whole Ethernet frames; zero is a program's own "no limit"
 * @param sender options in the program's own words
 * @param receiver the same for its receivers
 */
record Candidate(Rate wireRate, String sender, String receiver) {
  static Rate megabits(long count) {
    return new Rate(count * 1_000_000);
  }

  Candidate at(Rate rate) {
    return new Candidate(rate, sender, receiver);
  }

  /** The rate to give a program that counts only so many bytes of each frame. */
  Rate counting(int countedBytes, int frameBytes) {
    return new Rate(wireRate.bitsPerSecond() * countedBytes / frameBytes);
  }

  boolean isUnlimited() {
    return wireRate.equals(Rate.ZERO);
  }

  @Override
  public String toString() {
    return (isUnlimited() ? "no rate" : wireRate)
        + (sender.isEmpty() ? "" : "; " + sender)
        + (receiver.isEmpty() || receiver.equals(sender) ? "" : "; receiver " + receiver);
  }
}
