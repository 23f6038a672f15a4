package org.evencast.client.publish;

/** How an attempt to verify and publish an object ended. Nothing of it is left in staging. */
public enum Outcome {
  /** The ledger has the last word on each of its files. */
  SETTLED,
  /** It was not what its description says. */
  MISMATCH,
  DISK_ERROR
}
