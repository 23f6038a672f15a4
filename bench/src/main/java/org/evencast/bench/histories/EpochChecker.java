package org.evencast.bench.histories;

import java.util.HashMap;
import java.util.Map;
import org.evencast.bench.simhost.World;
import org.evencast.server.daemon.ServerSnapshot;
import org.evencast.wire.StreamId;

/**
 * A server never starts in an older stream than before, since stations with trust would refuse it.
 */
final class EpochChecker {
  private final World world;
  private final Map<String, Long> highest = new HashMap<>();

  EpochChecker(World world) {
    this.world = world;
  }

  void check(ServerSnapshot started) {
    for (ServerSnapshot.ChannelView channel : started.channels()) {
      StreamId stream = channel.stream();
      if (highest.merge(stream.channel(), stream.epoch(), Math::max) > stream.epoch()) {
        world.fail("older stream: the server has started in " + stream);
      }
    }
  }

  /** A restored server has only its clock to go by. */
  void clear() {
    highest.clear();
  }
}
