package org.evencast.client.ledger;

import org.evencast.client.staging.ObjectKey;

/**
 * The recorded intention to rename a staged file into place.
 *
 * @param stream the {@link StreamLedger#key} of its stream
 */
public record Intent(long stream, long object, long file, String name, String directory) {
  public ObjectKey key() {
    return new ObjectKey(stream, object);
  }

  /** The name of its file in staging. */
  public String stagedName() {
    return key().fileName(file);
  }
}
