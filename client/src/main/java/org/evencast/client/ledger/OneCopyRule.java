package org.evencast.client.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.evencast.client.settings.Handling;
import org.evencast.client.settings.Subscription;
import org.evencast.wire.Sha256;

/**
 * What {@code duplicates} means for one stream.
 *
 * @param scope stands for its subscription
 * @param feed stands for its server and channel
 */
record OneCopyRule(long scope, long feed, long memoryMs, long lossWaitMs, Handling handling) {
  static long scopeOf(Subscription subscription) {
    return keyOf(subscription.key());
  }

  /** A name's key in the table of names, which all feeds of the subscription share. */
  long nameKey(String name) {
    return keyOf(scope + "\0" + name);
  }

  /** The key in the table of versions under which this feed's latest duplicate is noted. */
  long duplicateKey(String name) {
    return keyOf(scope + "\0" + feed + "\0" + name);
  }

  /** Whether the row has been in its state for so long that what arrives now is another file. */
  boolean isTooOld(LedgerRow row, long nowMs) {
    return nowMs - row.timeMs() >= memoryMs;
  }

  private static long keyOf(String text) {
    return ByteBuffer.wrap(Sha256.newDigest().digest(text.getBytes(UTF_8))).getLong();
  }
}
