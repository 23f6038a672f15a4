package org.evencast.cli.doctor;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.net.PacketLoop;
import org.evencast.reception.via.GroupFeed;
import org.evencast.reception.via.Reception;
import org.evencast.reception.via.Via;

/**
 * One way on which a station receives, heard through the client's own sockets.
 *
 * @param name an interface's, or a relay's
 */
record ReceptionTrial(PacketLoop loop, Via via, String name) {
  /** What a spell of listening gave: what was heard on each group, and the sockets' complaints. */
  record Hearing(List<GroupListener> listeners, List<String> problems) {}

  static ReceptionTrial onInterface(PacketLoop loop, String name) {
    return new ReceptionTrial(loop, new Via.Multicast(), name);
  }

  boolean isNative() {
    return via instanceof Via.Multicast;
  }

  /** Joins the groups, waits, and leaves them. */
  Hearing listen(List<GroupAddress> groups, Duration time) throws InterruptedException {
    List<GroupListener> listeners = groups.stream().map(GroupListener::new).toList();
    Reception reception =
        loop.call(
            () -> new Reception(loop, List.of(via), isNative() ? List.of(name) : List.of(), 0));
    try {
      List<GroupFeed> feeds =
          loop.call(
              () ->
                  listeners.stream()
                      .map(listener -> reception.join(listener.group, false, listener))
                      .toList());
      TimeUnit.MILLISECONDS.sleep(time.toMillis());
      return loop.call(
          () -> {
            for (int i = 0; i < listeners.size(); i++) {
              listeners.get(i).ownDrops = feeds.get(i).kernelDrops();
            }
            return new Hearing(listeners, reception.problems());
          });
    } finally {
      loop.run(reception::close);
    }
  }

  @Override
  public String toString() {
    return (isNative() ? "on " : "via ") + name;
  }
}
