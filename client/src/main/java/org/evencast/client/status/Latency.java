package org.evencast.client.status;

import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import org.evencast.client.status.ClientStatus.Timeliness;
import org.jspecify.annotations.Nullable;

/** The latencies of one channel's latest files. Thread-safe. */
public final class Latency {
  /**
   * The offset is measured one way, so it includes the path's delay, even by two satellite hops.
   */
  private static final long AGREEMENT_MS = 1000;

  private static final int WINDOW = 500;

  private final float[] seconds = new float[WINDOW];
  private long files;
  private long late;
  private @Nullable Long offsetMs;
  private @Nullable Duration deadline;

  /**
   * Brings the settings up to date.
   *
   * @param serverAheadMs the server's time of day less this host's; null if it is unknown
   */
  public synchronized void follow(@Nullable Long serverAheadMs, @Nullable Duration wanted) {
    offsetMs = serverAheadMs;
    deadline = wanted;
  }

  /** Takes a delivery, and returns it if it was late. {@code queuedUs} is by the server's clock. */
  public synchronized Optional<ClientStatus.LateFile> add(
      String channel, String name, long queuedUs, long nowMs) {
    long correctionMs = offsetMs == null || agree(offsetMs) ? 0 : offsetMs;
    double took = Math.max(0, (nowMs + correctionMs) / 1e3 - queuedUs / 1e6);
    seconds[(int) (files++ % WINDOW)] = (float) took;
    if (deadline == null || took <= deadline.toMillis() / 1e3) {
      return Optional.empty();
    }
    late++;
    return Optional.of(
        new ClientStatus.LateFile(channel, name, nowMs, took, deadline.toMillis() / 1e3));
  }

  public synchronized Timeliness view() {
    float[] sorted = Arrays.copyOf(seconds, (int) Math.min(files, WINDOW));
    Arrays.sort(sorted);
    return new Timeliness(
        quantile(sorted, 0.5),
        quantile(sorted, 0.99),
        offsetMs == null ? null : offsetMs / 1e3,
        offsetMs == null ? null : agree(offsetMs),
        deadline == null ? null : deadline.toMillis() / 1e3,
        late);
  }

  private static boolean agree(long offsetMs) {
    return Math.abs(offsetMs) <= AGREEMENT_MS;
  }

  private static @Nullable Double quantile(float[] sorted, double share) {
    return sorted.length == 0
        ? null
        : Math.rint(sorted[(int) Math.ceil(share * sorted.length) - 1] * 1e3) / 1e3;
  }
}
