package org.evencast.client.ledger;

import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Where a file stands. The database stores the ordinal less one, so a new state goes last. */
public enum FileState {
  /** Given up by its own feed. It is lost unless another brings it soon. */
  HELD("pending"),
  /** Awaited by multicast. */
  RECEIVING("pending"),
  /** Left to catch-up. */
  FETCHING("pending"),
  /** Verified, and about to be renamed into place. */
  PUBLISHING("pending"),
  DELIVERED("delivered"),
  SUPERSEDED("superseded"),
  EXPIRED("expired"),
  LOST("lost"),
  FILTERED("filtered"),
  /** Stands for no file, but for a time in which any number may have been sent. */
  UNKNOWN("unknown"),

  /** The server's operator took it out of the queue. */
  WITHDRAWN("withdrawn");

  private static final FileState[] ALL = values();

  private final String word;

  FileState(String word) {
    this.word = word;
  }

  /** What users call it. */
  public String word() {
    return word;
  }

  public boolean isSettled() {
    return compareTo(PUBLISHING) > 0;
  }

  /** Whether a copy of the file that arrives now is welcome. */
  boolean lacksFile() {
    return this == HELD || this == RECEIVING || this == FETCHING || this == LOST;
  }

  @SuppressWarnings("EnumOrdinal")
  int code() {
    return ordinal() - 1;
  }

  static FileState of(int code) {
    return ALL[code + 1];
  }

  /** The SQL condition that a row is in one of the chosen states. */
  static String sqlWhere(Predicate<FileState> chosen) {
    return Stream.of(ALL)
        .filter(chosen)
        .map(state -> Integer.toString(state.code()))
        .collect(Collectors.joining(", ", "state IN (", ")"));
  }
}
