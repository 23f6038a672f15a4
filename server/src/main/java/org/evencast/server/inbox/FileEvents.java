package org.evencast.server.inbox;

/**
 * What events have told about a name.
 *
 * @param atNs when the last of them came
 */
record FileEvents(Arrival arrival, Writing writing, long atNs) {
  static final FileEvents NONE = of(Arrival.UNKNOWN, Long.MIN_VALUE / 2);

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

  static FileEvents of(Arrival arrival, long nowNs) {
    return new FileEvents(arrival, Writing.NONE, nowNs);
  }

  FileEvents written(long nowNs) {
    return new FileEvents(arrival, Writing.OPEN, nowNs);
  }

  /** A producer may rename its file first and close it then, which is no writing in place. */
  FileEvents closed(long nowNs) {
    return new FileEvents(arrival, wasRenamed() && !wasWritten() ? writing : Writing.CLOSED, nowNs);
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
