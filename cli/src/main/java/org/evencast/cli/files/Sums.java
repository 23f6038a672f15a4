package org.evencast.cli.files;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Files and bytes by state, in all and for each channel. */
final class Sums {
  /** Unnamed files add no bytes. */
  record Sum(long files, long bytes) {
    static final Sum NONE = new Sum(0, 0);

    Sum plus(Sum other) {
      return new Sum(files + other.files, bytes + other.bytes);
    }
  }

  private final Map<String, Sum> byState = new LinkedHashMap<>();
  private final Map<String, Sums> byChannel = new TreeMap<>();
  private final List<String> states;

  Sums(List<String> states) {
    this.states = states;
    states.forEach(state -> byState.put(state, Sum.NONE));
  }

  void add(String channel, String state, long files, long bytes) {
    Sum sum = new Sum(files, bytes);
    byState.merge(state, sum, Sum::plus);
    byChannel
        .computeIfAbsent(channel, name -> new Sums(states))
        .byState
        .merge(state, sum, Sum::plus);
  }

  Map<String, Sums> byChannel() {
    return byChannel;
  }

  Map<String, Sum> byState() {
    return byState;
  }

  Sum total() {
    return byState.values().stream().reduce(Sum.NONE, Sum::plus);
  }
}
