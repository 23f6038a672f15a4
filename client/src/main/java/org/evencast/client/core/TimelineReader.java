package org.evencast.client.core;

import org.evencast.client.core.SendTimeline.Point;
import org.evencast.wire.Heartbeat;
import org.evencast.wire.Status;
import org.jspecify.annotations.Nullable;

/**
 * Turns the marks of a stream's statuses into times of the server's day, by the two clocks of the
 * heartbeat that carries them. The times are not signed, and decide nothing about any file.
 */
final class TimelineReader {
  private static final long TELL_BUSY_MS = 500;

  /** Each telling is a write, so an idle stream says only this often that it is still idle. */
  private static final long TELL_IDLE_MS = 60_000;

  /** The first moment of the year 10000. */
  private static final long END_OF_TIME_MS = 253_402_300_800_000L;

  private SendTimeline untold = SendTimeline.EMPTY;
  private @Nullable Point told;

  /** {@code believedNext} is the number of files that the station believes the stream to have. */
  void onHeartbeat(Heartbeat heartbeat, Status status, long believedNext) {
    long wallMs = heartbeat.wallMs();
    if (status.marks().isEmpty() || wallMs >= END_OF_TIME_MS) {
      return;
    }
    long unsent = 0;
    for (Status.Mark mark : status.marks()) {
      unsent = mark.position().file();
      long ageMs = Math.max(0, heartbeat.clockUs() / 1000 - mark.clockMs());
      note(new Point(unsent, wallMs - ageMs), believedNext);
    }
    note(new Point(unsent, wallMs), believedNext);
  }

  /** Hands over the points that are new, if it is time to; otherwise none. */
  SendTimeline takeIfDue() {
    if (untold.isEmpty()) {
      return untold;
    }
    Point latest = untold.last();
    if (told != null) {
      long waitMs = latest.nextFile() == told.nextFile() ? TELL_IDLE_MS : TELL_BUSY_MS;
      if (Math.abs(latest.timeMs() - told.timeMs()) < waitMs) {
        return SendTimeline.EMPTY;
      }
    }
    SendTimeline due = untold;
    told = latest;
    untold = SendTimeline.EMPTY;
    return due;
  }

  private void note(Point point, long believedNext) {
    boolean isNews = told == null || point.nextFile() >= told.nextFile();
    if (isNews && point.timeMs() > 0 && point.nextFile() <= believedNext) {
      untold = untold.then(point);
    }
  }
}
