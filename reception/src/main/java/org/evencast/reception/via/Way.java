package org.evencast.reception.via;

import java.util.List;
import java.util.stream.Stream;

/** One source of datagrams for the groups that it is given. Confined to the packet loop. */
interface Way {
  void add(GroupFeed feed);

  void remove(GroupFeed feed);

  /** Called several times a second, and after a change. */
  default void poll(long nowNs) {}

  /** What keeps it from carrying a group, as far as it knows. */
  Stream<String> problems(GroupFeed feed);

  /** The relays that its feed passes. */
  default List<Long> path() {
    return List.of();
  }
}
