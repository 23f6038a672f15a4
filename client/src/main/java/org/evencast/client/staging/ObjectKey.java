package org.evencast.client.staging;

import java.util.Comparator;

/**
 * An object among those of all streams, and the names of what it has in staging.
 *
 * @param stream the ledger's key for the stream
 */
public record ObjectKey(long stream, long object) implements Comparable<ObjectKey> {
  private static final Comparator<ObjectKey> ORDER =
      Comparator.comparingLong(ObjectKey::stream).thenComparingLong(ObjectKey::object);

  /** The object's bytes, each at its place. */
  public String dataName() {
    return stream + "-" + object;
  }

  /** The parity symbols of its parked blocks. */
  public String parityName() {
    return dataName() + ".parity";
  }

  /** What a compressed file is being expanded to. */
  public String expandedName() {
    return dataName() + ".expanded";
  }

  /** One of its files, verified. Nothing writes to a file once it has this name. */
  public String fileName(long file) {
    return dataName() + "-" + file;
  }

  @Override
  public int compareTo(ObjectKey other) {
    return ORDER.compare(this, other);
  }
}
