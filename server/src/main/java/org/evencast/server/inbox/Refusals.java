package org.evencast.server.inbox;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Remembers what stays in an inbox unsent, so that each is reported once. */
final class Refusals {
  static final int LIMIT = 10_000;

  /** Has no stamp if the path could not be examined. */
  private record Refusal(@Nullable Stamp stamp, String reason, long scan) {}

  private final Map<Path, Refusal> refusals = new HashMap<>();
  private long scan;

  /** Returns whether this is news. Past the limit nothing is. */
  synchronized boolean add(Path path, @Nullable Stamp stamp, String reason) {
    if (isFull() && !refusals.containsKey(path)) {
      return false;
    }
    Refusal earlier = refusals.put(path, new Refusal(stamp, reason, scan));
    return earlier == null || !earlier.reason().equals(reason);
  }

  /** Whether the file was refused just as it is now. Also notes that it is still there. */
  synchronized boolean stands(Path path, Stamp stamp) {
    Refusal refusal = refusals.get(path);
    if (refusal == null) {
      return false;
    }
    refusals.put(path, new Refusal(refusal.stamp(), refusal.reason(), scan));
    return stamp.equals(refusal.stamp());
  }

  synchronized boolean contains(Path path) {
    return refusals.containsKey(path);
  }

  synchronized void forget(Path path) {
    refusals.remove(path);
  }

  synchronized boolean isFull() {
    return refusals.size() >= LIMIT;
  }

  synchronized void beginFullScan() {
    scan++;
  }

  /** Forgets those that the scan did not come across. */
  synchronized void endFullScan() {
    refusals.values().removeIf(refusal -> refusal.scan() != scan);
  }
}
