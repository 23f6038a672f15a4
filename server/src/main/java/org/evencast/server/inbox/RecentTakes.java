package org.evencast.server.inbox;

import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The names last taken from any inbox, to notice a producer that comes back. Thread-safe. */
final class RecentTakes {
  /** Some 3 MB. Past it the oldest are forgotten, which costs at most a warning. */
  private static final int LIMIT = 10_000;

  /** Covers a job that runs every minute. */
  private static final long RECENT_NS = 90 * Uptime.SECOND_NS;

  private record Taken(long atNs, boolean returned) {}

  private final Map<Path, Taken> takes = new LinkedHashMap<>();

  synchronized void add(Path path, long nowNs) {
    Taken earlier = takes.remove(path);
    boolean returned = earlier != null && earlier.returned && nowNs - earlier.atNs < 2 * RECENT_NS;
    takes.put(path, new Taken(nowNs, returned));
    if (takes.size() > LIMIT) {
      takes.remove(takes.keySet().iterator().next());
    }
  }

  /**
   * How long ago a name that is being written was taken, if that was just now. A name that keeps
   * coming back gets an answer only the first time.
   */
  synchronized @Nullable Duration firstReturn(Path path, long nowNs) {
    Taken taken = takes.get(path);
    long agoNs = taken == null ? RECENT_NS : nowNs - taken.atNs;
    if (taken == null || taken.returned || agoNs >= RECENT_NS) {
      return null;
    }
    takes.put(path, new Taken(taken.atNs, true));
    return Duration.ofMillis(agoNs / Uptime.MILLISECOND_NS);
  }
}
