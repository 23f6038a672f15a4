package org.evencast.relay.core;

import java.util.List;

/** Where a relay's packets come from. What arrives goes to {@link ForwardedGroup#forward}. */
public interface Upstream {
  void join(ForwardedGroup route);

  void leave(ForwardedGroup route);

  /** The relays further up, the nearest first. */
  List<Long> path();
}
