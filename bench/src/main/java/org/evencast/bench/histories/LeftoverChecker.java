package org.evencast.bench.histories;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.evencast.bench.simhost.Machine;
import org.evencast.server.store.FileListing;

/**
 * Looks for files that take room and that no daemon will ever use or remove. A start clears such
 * files away.
 */
final class LeftoverChecker {
  private LeftoverChecker() {}

  static Optional<String> firstComplaint(Centre server, List<StationSite> stations)
      throws IOException {
    long retained =
        server.listing().stream()
            .filter(FileListing.File::retained)
            .map(file -> file.channel() + file.object())
            .distinct()
            .count();
    ClusterServers servers = server.servers;
    List<?> stored =
        servers == null
            ? find(server.nodes.get(0).machine, Site.STATE + "/store/[^/]+/\\d[^/]*")
            : servers.bucket.keys().stream().filter(key -> key.startsWith("objects/")).toList();
    if (servers != null && servers.claims() > 0) {
      return Optional.of("leftover: the database has claims");
    }
    if (stored.size() > retained) {
      return Optional.of(
          "leftover: the server retains " + retained + " objects, and stores " + stored);
    }
    List<Path> left = new ArrayList<>();
    for (ServerSite node : server.nodes) {
      left.addAll(
          find(node.machine, Centre.INBOXES + "/.*/\\.evencast-.*|" + Site.STATE + "/spool/.+"));
    }
    for (StationSite station : stations) {
      List<Path> staged =
          find(station.machine, "(" + Site.STATE + "/staging|.*/\\.evencast-\\w+)/.+");
      // An incomplete object has its data and its parity, and may keep them for an hour.
      station.call(
          (client, host) -> {
            if (staged.size() > 2 * client.snapshot().incomplete()) {
              left.addAll(staged);
            }
          });
    }
    return left.isEmpty() ? Optional.empty() : Optional.of("leftover: " + left);
  }

  private static List<Path> find(Machine machine, String pattern) throws IOException {
    Predicate<String> matches = Pattern.compile(pattern).asMatchPredicate();
    try (Stream<Path> paths = Files.walk(machine.files.getPath("/"))) {
      return paths.filter(path -> matches.test(path.toString())).toList();
    }
  }
}
