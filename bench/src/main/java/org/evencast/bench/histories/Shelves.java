package org.evencast.bench.histories;

import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;

/**
 * Where a station's files belong. It works that out without the product's patterns.
 *
 * @param routed whether the station has routes. One leads to the state's disk, which may be another
 */
record Shelves(boolean routed) {
  /** A file that has appeared. */
  record Found(String channel, String name) {}

  /** A directory below which the channel comes, then {@code levels} more, and then the name. */
  private record Root(String path, int levels) {}

  private static final Root OWN = new Root(StationSite.DESTINATION, 0);
  private static final Root MAPS = new Root("/var/maps", 0);
  private static final Root DATED = new Root(StationSite.DATA + "/dated", 2);

  /** The last lines of the station's configuration. */
  String toml() {
    String tables =
        """
        [[subscribe.route]]
        match = "maps/{*}"
        expect-every = "%d s"
        directory = "%s/{channel}"
        [[subscribe.route]]
        match = "{time:%%Y/%%m/%%d}/{kind}-{*}"
        directory = "%s/{channel}/{kind}/{time:%%j}"
        """;
    return routed ? tables.formatted(AlarmChecker.EVERY_SECONDS, MAPS.path, DATED.path) : "";
  }

  /** Whether it takes the route that has {@code expect-every}. */
  static boolean isMap(String name) {
    return name.startsWith("maps/");
  }

  String pathOf(String channel, String name) {
    if (routed && isMap(name)) {
      return String.join("/", MAPS.path, channel, name);
    }
    if (routed && name.startsWith("2021/")) {
      int day = LocalDate.parse(name.substring(0, 10).replace('/', '-')).getDayOfYear();
      return String.join("/", DATED.path, channel, "file", "0" + day, name);
    }
    return String.join("/", OWN.path, channel, name);
  }

  /** What a path stands for, if it is in a destination and not in staging. */
  Optional<Found> read(Path path) {
    for (Root root : List.of(OWN, MAPS, DATED)) {
      if (path.startsWith(root.path) && !path.toString().contains("/.evencast-")) {
        Path below = Path.of(root.path).relativize(path);
        Path name = below.subpath(1 + root.levels, below.getNameCount());
        return Optional.of(new Found(below.getName(0).toString(), name.toString()));
      }
    }
    return Optional.empty();
  }
}
