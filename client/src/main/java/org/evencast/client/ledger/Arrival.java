package org.evencast.client.ledger;

import org.jspecify.annotations.Nullable;

/** One file of a verified object, and the state that it is meant to enter. */
public record Arrival(
    String name,
    long size,
    long queuedUs,
    FileState state,
    @Nullable String directory,
    @Nullable String cause) {

  /** A file to publish under {@code directory}. */
  public static Arrival file(String name, long size, long queuedUs, String directory) {
    return new Arrival(name, size, queuedUs, FileState.PUBLISHING, directory, null);
  }

  /** A file that the server's policy dropped. */
  public static Arrival expired(String name, long size, long queuedUs) {
    return new Arrival(name, size, queuedUs, FileState.EXPIRED, null, CauseTexts.EXPIRED);
  }

  /** A file that the subscription does not want. */
  public static Arrival filtered(String name, long size, long queuedUs, String cause) {
    return new Arrival(name, size, queuedUs, FileState.FILTERED, null, cause);
  }

  /** A file that this station will never publish. */
  public static Arrival refused(String name, long size, long queuedUs, String cause) {
    return new Arrival(name, size, queuedUs, FileState.LOST, null, cause);
  }
}
