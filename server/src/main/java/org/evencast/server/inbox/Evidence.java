package org.evencast.server.inbox;

/**
 * What events have told about a name.
 *
 * @param atNs when the last of them came
 */
record Evidence(Arrival arrival, Writing writing, long atNs) {
  static final Evidence NONE = of(Arrival.UNKNOWN, Long.MIN_VALUE / 2);

  /** How the name came to be. */
  enum Arrival {
    UNKNOWN,
    /** As a new file, or as a hard link. */
    CREATED,
    RENAMED,
    /** From a name such as x.partial. */
    RENAMED_FROM_TEMPORARY,
    /** From a name such as .x.Ab12Cd. */
    RENAMED_BY_RSYNC
  }

  /** What was done to the file under this name. */
  enum Writing {
    NONE,
    OPEN,
    CLOSED
  }

  static Evidence of(Arrival arrival, long nowNs) {
    return new Evidence(arrival, Writing.NONE, nowNs);
  }

  Evidence written(long nowNs) {
    return new Evidence(arrival, Writing.OPEN, nowNs);
  }

  /** A producer may rename its file first and close it then, which is no writing in place. */
  Evidence closed(long nowNs) {
    return new Evidence(arrival, wasRenamed() && !wasWritten() ? writing : Writing.CLOSED, nowNs);
  }

  boolean wasRenamed() {
    return arrival != Arrival.UNKNOWN && arrival != Arrival.CREATED;
  }

  boolean wasWritten() {
    return writing != Writing.NONE;
  }

  boolean isOpen() {
    return writing == Writing.OPEN;
  }
}
