package org.evencast.client.settings;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.evencast.common.config.Section;
import org.evencast.common.metrics.ArrivalWatch;
import org.jspecify.annotations.Nullable;

/**
 * Where a subscription's files appear, in what order and with what time, and how often they should.
 *
 * @param routes of which the first that matches takes a file
 * @param inOrder the longest that a file waits for those queued before it; zero for not at all
 */
public record Sorting(
    List<Route> routes, Duration inOrder, Mtime mtime, @Nullable Duration expectEvery) {
  public static final Sorting NONE = new Sorting(List.of(), Duration.ZERO, Mtime.ORIGINAL, null);

  /** A name may be tried against each of them, on the thread that publishes. */
  private static final int MOST_ROUTES = 256;

  /** The modification time that a published file gets. */
  public enum Mtime {
    ORIGINAL,
    ARRIVAL
  }

  static Sorting read(Section section) {
    List<Route> routes = new ArrayList<>();
    for (Section table : section.sections("route")) {
      Route route = Route.read(table);
      if (routes.stream().anyMatch(earlier -> earlier.match().equals(route.match()))) {
        throw table.error("match", "an earlier route has this pattern, and a file takes only one");
      }
      if (routes.size() == MOST_ROUTES) {
        throw table.error("match", "a subscription has at most " + MOST_ROUTES + " routes");
      }
      routes.add(route);
    }
    return new Sorting(
        List.copyOf(routes),
        section.duration("in-order", Duration.ZERO, Duration.ZERO, Duration.ofHours(1)),
        section.choice("mtime", NONE.mtime),
        ArrivalWatch.read(section));
  }
}
