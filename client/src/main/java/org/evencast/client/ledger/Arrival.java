package org.evencast.client.ledger;

import org.evencast.wire.Sha256;
import org.jspecify.annotations.Nullable;

/**
 * One file of a verified object, and the state that it is meant to enter.
 *
 * @param content null unless it is to be compared with other feeds' copies
 */
public record Arrival(
    String name,
    long size,
    long queuedUs,
    FileState state,
    @Nullable String directory,
    @Nullable String cause,
    @Nullable Content content) {

  /**
   * What makes two copies the same file.
   *
   * @param name as it was sent, without a number that {@code if-exists} has added
   * @param hash of the file itself, however it travelled; null if it was not worked out
   */
  public record Content(String name, @Nullable Sha256 hash) {}

  /** A file to publish under {@code directory}. */
  public static Arrival file(String name, long size, long queuedUs, String directory) {
    return new Arrival(name, size, queuedUs, FileState.PUBLISHING, directory, null, null);
  }

  /** A file that the server's policy dropped. */
  public static Arrival expired(String name, long size, long queuedUs) {
    return new Arrival(name, size, queuedUs, FileState.EXPIRED, null, CauseTexts.EXPIRED, null);
  }

  /** A file that the server's operator took out of the queue. */
  public static Arrival withdrawn(String name, long size, long queuedUs) {
    return new Arrival(name, size, queuedUs, FileState.WITHDRAWN, null, CauseTexts.WITHDRAWN, null);
  }

  /** A file that the subscription does not want. */
  public static Arrival filtered(String name, long size, long queuedUs, String cause) {
    return new Arrival(name, size, queuedUs, FileState.FILTERED, null, cause, null);
  }

  /** A file that this station will never publish. */
  public static Arrival refused(String name, long size, long queuedUs, String cause) {
    return new Arrival(name, size, queuedUs, FileState.LOST, null, cause, null);
  }

  public Arrival with(Content compared) {
    return new Arrival(name, size, queuedUs, state, directory, cause, compared);
  }
}
