package org.evencast.client.staging;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import org.evencast.wire.Sha256;

/**
 * The hash of an object's bytes so far. The latest piece may be put off, so that one thread hashes
 * it while another writes the next. Thread-safe.
 */
final class RunningHash {
  private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

  private final MessageDigest digest = Sha256.newDigest();
  private ByteBuffer putOff = NOTHING;

  synchronized void add(byte[] bytes, int length) {
    catchUp();
    digest.update(bytes, 0, length);
  }

  /** The bytes must stay as they are until any later call has returned. */
  synchronized void addLater(byte[] bytes, int length) {
    catchUp();
    putOff = ByteBuffer.wrap(bytes, 0, length);
  }

  synchronized void catchUp() {
    digest.update(putOff);
    putOff = NOTHING;
  }

  synchronized Sha256 finish() {
    catchUp();
    return Sha256.of(digest.digest());
  }
}
