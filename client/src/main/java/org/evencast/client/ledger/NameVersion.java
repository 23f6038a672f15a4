package org.evencast.client.ledger;

import java.util.ArrayList;
import java.util.List;
import org.evencast.wire.Sha256;

/** One content that a name has had, and the feeds' copies that stand for it. */
final class NameVersion {
  /** The ordinal is stored. */
  enum Fate {
    /** One of its copies is about to be renamed into place. */
    INTENDED,
    PUBLISHED,
    /** It arrived and was rightly left out: it was too old, or an existing file was kept. */
    PASSED_OVER
  }

  final Sha256 hash;
  final long size;

  /** When its first copy arrived. */
  final long sinceMs;

  /** In the order in which they were added. */
  final List<FeedCopy> copies = new ArrayList<>();

  Fate fate;

  NameVersion(Sha256 hash, long size, long sinceMs, Fate fate) {
    this.hash = hash;
    this.size = size;
    this.sinceMs = sinceMs;
    this.fate = fate;
  }

  boolean fits(FeedCopy copy) {
    return copy.mayBe(size, hash);
  }

  /** Of a feed that keeps repeating this content, the first and the latest copy are kept. */
  void add(FeedCopy copy) {
    List<FeedCopy> ofFeed = copies.stream().filter(other -> other.feed() == copy.feed()).toList();
    if (ofFeed.size() > 1) {
      copies.remove(ofFeed.get(ofFeed.size() - 1));
    }
    copies.add(copy);
  }
}
