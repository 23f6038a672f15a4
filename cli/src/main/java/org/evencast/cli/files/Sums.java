package org.evencast.cli.files;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Files and bytes by state. */
final class Sums {
  /** Unnamed files add no bytes. */
  record Sum(long files, long bytes) {
    static final Sum NONE = new Sum(0, 0);

    Sum plus(Sum other) {
      return new Sum(files + other.files, bytes + other.bytes);
    }
  }

  private final Map<String, Sum> byState = new LinkedHashMap<>();

  Sums(List<String> states) {
    states.forEach(state -> byState.put(state, Sum.NONE));
  }

  void add(String state, long files, long bytes) {
    byState.merge(state, new Sum(files, bytes), Sum::plus);
  }

  Map<String, Sum> byState() {
    return byState;
  }

  Sum total() {
    return byState.values().stream().reduce(Sum.NONE, Sum::plus);
  }
}
