package org.evencast.client.ledger;

import org.evencast.wire.Sha256;
import org.jspecify.annotations.Nullable;

/**
 * One feed's copy of a file, whether or not it has arrived. A feed is one channel of one server,
 * through all of its streams.
 *
 * @param queuedUs 0 if unknown, as when only a file list has named it
 * @param hash null if unknown, as for a file in a bundle that has not arrived
 */
record FeedCopy(
    long feed, long stream, long file, long queuedUs, long size, @Nullable Sha256 hash) {

  static FeedCopy of(long feed, LedgerRow row, @Nullable Sha256 hash) {
    return new FeedCopy(feed, row.stream(), row.file(), row.queuedUs(), row.size(), hash);
  }

  boolean isFile(long otherStream, long otherFile) {
    return stream == otherStream && file == otherFile;
  }

  boolean isSameFile(FeedCopy other) {
    return isFile(other.stream, other.file);
  }

  /** Within one feed. Numbers are the second choice, since small files overtake large ones. */
  boolean isAfter(FeedCopy other) {
    if (queuedUs != 0 && other.queuedUs != 0 && queuedUs != other.queuedUs) {
      return queuedUs > other.queuedUs;
    }
    return stream != other.stream ? stream > other.stream : file > other.file;
  }

  /** Whether nothing that is known of it tells it from this content. */
  boolean mayBe(long otherSize, Sha256 otherHash) {
    return size == otherSize && (hash == null || hash.equals(otherHash));
  }
}
