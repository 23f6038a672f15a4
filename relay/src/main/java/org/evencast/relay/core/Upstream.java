package org.evencast.relay.core;

import java.util.List;

/** Where a relay's packets come from. What arrives goes to {@link Route#forward}. */
public interface Upstream {
  void join(Route route);

  void leave(Route route);

  /** The relays further up, the nearest first. */
  List<Long> path();
}
