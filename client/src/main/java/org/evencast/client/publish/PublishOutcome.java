package org.evencast.client.publish;

/**
 * How an attempt to verify and publish an object, or one of its files, ended. The best is first.
 */
public enum PublishOutcome {
  /** Each of its files has a final state in the ledger. */
  SETTLED,
  /** As {@link #SETTLED}, and some file is lost because it could not be put in its place. */
  REFUSED,
  /** It was not what its description says. */
  MISMATCH,
  /** As {@link #MISMATCH}, for a compressed object that could not even be expanded. */
  BAD_FRAME,
  /** It was not published in full, so it must come again or wait for the next start. */
  DISK_ERROR
}
