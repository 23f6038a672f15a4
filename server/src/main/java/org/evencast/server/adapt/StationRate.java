package org.evencast.server.adapt;

import org.evencast.wire.PathReading;
import org.jspecify.annotations.Nullable;

/** The link rate that one station of one stream can take: that of its path, or of its own work. */
public final class StationRate {
  /** Fewer say too little about loss. */
  private static final int LEAST_PACKETS = 16;

  /** A limit that was really met holds this long after the stream was last busy. */
  private static final long REMEMBERED_US = 10_000_000;

  /** This much of its memory keeps a station's disk busy, and leaves room for a stall. */
  private static final double BACKLOG_SHARE = 0.25;

  private static final double LEAST_BACKLOG_SECONDS = 0.25;

  private PathLimit path = new PathLimit();
  private double workRate = Double.MAX_VALUE;
  private @Nullable Beat beat;
  private @Nullable PathReading reading;
  private long lastBeatUs;
  private long sampledUs;
  private long heardUs;
  private long patienceUs;

  /** Takes a report's reading, and the heartbeat that it is of. Returns whether that was news. */
  public boolean hear(Beat to, PathReading last, Loop loop, long nowUs) {
    heardUs = nowUs;
    patienceUs = 1_000_000 + (long) (2e6 * loop.seconds());
    if (to.clockUs() <= lastBeatUs) {
      return false;
    }
    lastBeatUs = to.clockUs();
    if (reading != null && last.packets() < reading.packets()) {
      path = new PathLimit(); // It has restarted, and measures from a new origin.
      beat = null;
      sampledUs = 0;
    }
    path.queue.add(last.transitUs(), loop.roundTripSeconds(), to.clockUs());
    Sample sample =
        beat != null && reading != null && beat.busy() && to.busy()
            ? new Sample(beat, to, reading, last)
            : null;
    if (sample != null && sample.packets() < LEAST_PACKETS) {
      return false;
    }
    beat = to;
    reading = last;
    if (sample == null) {
      return false;
    }
    sampledUs = nowUs;
    path.add(sample, loop, nowUs);
    workRate = workRate(sample, loop);
    return true;
  }

  /** The share of its packets that it loses at any rate; 1 while that is unknown. */
  public double lossAtAnyRate() {
    return sampledUs == 0 ? 1 : path.floor.share();
  }

  /** Whether it is alive, and has lately had enough to judge by. */
  boolean hasSay(long nowUs) {
    long validUs = path.isSearching() ? patienceUs : Math.max(patienceUs, REMEMBERED_US);
    return sampledUs != 0 && nowUs - heardUs < patienceUs && nowUs - sampledUs < validUs;
  }

  double rate(long nowUs) {
    return Math.min(workRate, path.rate(nowUs));
  }

  /** The same without the part that is only being tried. */
  double safeRate() {
    return Math.min(workRate, path.safeRate());
  }

  /** What the station got through, corrected so that its backlog moves towards the target. */
  private static double workRate(Sample sample, Loop loop) {
    double backlog = (double) sample.last().backlogBytes();
    double target = BACKLOG_SHARE * sample.last().memoryBytes();
    if (backlog < target / 2) {
      return Double.MAX_VALUE;
    }
    double seconds = Math.max(LEAST_BACKLOG_SECONDS, 3 * loop.seconds());
    double done =
        sample.arrivedRate() - (backlog - sample.first().backlogBytes()) / sample.seconds();
    return Math.max(
        sample.sentRate() / (backlog < target ? 1 : 2), done + (target - backlog) / seconds);
  }
}
