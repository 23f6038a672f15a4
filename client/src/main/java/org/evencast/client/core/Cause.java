package org.evencast.client.core;

/** Why the core stopped waiting for an object. */
public enum Cause {
  /** More was lost than its parity could mend, and the station has no return path. */
  PACKET_LOSS,
  /** It was asked for until the server no longer had it. */
  RETENTION_PASSED,
  /** The server holds this station to its repair budget, which did not reach. */
  REPAIR_BUDGET,
  /** It is left to catch-up, which is cheaper or works where NACKs do not. */
  BEHIND,
  INCOMPLETE_LIMIT,
  STAGING_LIMIT,
  /** The station dropped its packets because the disk did not keep up. */
  MEMORY_LIMIT,
  /** What was rebuilt did not match its hash. */
  HASH_MISMATCH,
  /** What was rebuilt was compressed, and did not expand to its stated size. */
  BAD_FRAME,
  DISK_ERROR,
  /** The server began a new stream. */
  STREAM_ENDED
}
