package org.evencast.server.inbox;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Remembers what stays in an inbox unsent, so that each is reported once. */
final class Refusals {
  static final int LIMIT = 10_000;

  /** Has no version if the path is to be examined again, whether or not it changes. */
  private record Refusal(
      @Nullable FileVersion version, String reason, boolean reported, long scan) {}

  private final Map<Path, Refusal> refusals = new HashMap<>();
  private long scan;

  /** Returns whether this is news. Past the limit nothing is. */
  synchronized boolean add(Path path, @Nullable FileVersion version, String reason) {
    if (isFull() && !refusals.containsKey(path)) {
      return false;
    }
    Refusal earlier = refusals.put(path, new Refusal(version, reason, true, scan));
    return earlier == null || !earlier.reported() || !earlier.reason().equals(reason);
  }

  /** Notes a reason that is reported only if the file is still there once it has rested. */
  synchronized void foresee(Path path, String reason) {
    if (!has(path, reason) && (!isFull() || contains(path))) {
      refusals.put(path, new Refusal(null, reason, false, scan));
    }
  }

  synchronized boolean has(Path path, String reason) {
    Refusal refusal = refusals.get(path);
    return refusal != null && refusal.reason().equals(reason);
  }

  /** The rules have changed. Each file is judged again, and reported if its reason is new. */
  synchronized void reconsider() {
    refusals.replaceAll((path, old) -> new Refusal(null, old.reason(), old.reported(), old.scan()));
  }

  synchronized boolean isEmpty() {
    return refusals.isEmpty();
  }

  /** Whether the file was refused just as it is now. Also notes that it is still there. */
  synchronized boolean stands(Path path, FileVersion version) {
    Refusal refusal = refusals.get(path);
    if (refusal == null) {
      return false;
    }
    refusals.put(path, new Refusal(refusal.version(), refusal.reason(), refusal.reported(), scan));
    return version.equals(refusal.version());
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
