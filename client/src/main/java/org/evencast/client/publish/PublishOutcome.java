package org.evencast.client.publish;

/** How an attempt to verify and publish an object ended. Nothing of it is left in staging. */
public enum PublishOutcome {
  /** The ledger has the last word on each of its files. */
  SETTLED,
  /** As {@link #SETTLED}, and some file is lost because it could not be put in its place. */
  REFUSED,
  /** It was not what its description says. */
  MISMATCH,
  DISK_ERROR
}
