package org.evencast.common.files;

/** What the kernel says about a file's writers, when asked for a read lease for an instant. */
public enum Lease {
  NO_WRITER,
  WRITER,
  /** Leases need Linux, a local disk, and the file's owner or CAP_LEASE. */
  UNKNOWN
}
