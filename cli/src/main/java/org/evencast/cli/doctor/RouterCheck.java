package org.evencast.cli.doctor;

import java.io.IOException;
import java.net.InetAddress;
import java.util.Optional;
import org.evencast.common.net.Addresses;
import org.evencast.common.net.GroupAddress;
import org.evencast.server.settings.Destination;

/** Counts the routers before a server whose multicast does not come, by asking it for an echo. */
final class RouterCheck {
  private static final int MOST_HOPS = 32;
  private static final int ANSWER_MS = 1_000;

  private RouterCheck() {}

  /** Empty if the server does not answer, or is on the station's own network. */
  static Optional<Finding> of(InetAddress server, GroupAddress silent) {
    if (!answers(server, MOST_HOPS)) {
      return Optional.empty();
    }
    int tooFew = 0;
    int enough = MOST_HOPS;
    while (enough - tooFew > 1) {
      int middle = (tooFew + enough) / 2;
      if (answers(server, middle)) {
        enough = middle;
      } else {
        tooFew = middle;
      }
    }
    return tooFew == 0 ? Optional.empty() : Optional.of(finding(server, silent, tooFew));
  }

  private static Finding finding(InetAddress server, GroupAddress silent, int routers) {
    return Finding.fail(
        "routers",
        ("%s answers from beyond %d %s. Unless a firewall drops it, either its ttl is under %d, or %s"
                + " has no route at a router or fails a reverse-path check there")
            .formatted(
                Addresses.format(server),
                routers,
                routers == 1 ? "router" : "routers",
                routers + 1,
                silent),
        "ttl = %d   # in server.toml. If it is so, compare at each router the flow's incoming interface with the route to %s"
            .formatted(Math.max(Destination.DEFAULT_TTL, 2 * routers), Addresses.format(server)));
  }

  /** By ICMP if the user may send that, and otherwise by TCP, where a refusal is an answer too. */
  private static boolean answers(InetAddress server, int ttl) {
    try {
      return server.isReachable(null, ttl, ANSWER_MS);
    } catch (IOException unreachable) {
      return false;
    }
  }
}
