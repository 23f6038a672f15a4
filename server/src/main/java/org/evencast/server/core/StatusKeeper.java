package org.evencast.server.core;

import java.util.ArrayList;
import java.util.List;
import org.evencast.wire.Lineage;
import org.evencast.wire.Position;
import org.evencast.wire.Statement;
import org.evencast.wire.Status;
import org.evencast.wire.Status.Mark;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/** Keeps a channel's status, and has it signed no more often than is useful. */
final class StatusKeeper {
  private static final long REFRESH_NS = 250_000_000;

  Position next;
  Position passed = Position.START;
  Position retained = Position.START;
  boolean finished;
  boolean paused;
  long unnumberedUs = Status.ALL_NUMBERED;
  Lineage lineage = Lineage.NONE;

  private final StreamId id;
  private final ChannelPort port;
  private final Runnable wake;
  private final List<Mark> marks = new ArrayList<>();
  private @Nullable Status current;
  private byte @Nullable [] encoded;
  private long refreshedNs;
  private boolean signing;

  StatusKeeper(StreamId id, Position next, ChannelPort port, Runnable wake) {
    this.id = id;
    this.next = next;
    this.port = port;
    this.wake = wake;
  }

  /** Null until the first status is signed. */
  byte @Nullable [] encoded() {
    return encoded;
  }

  boolean isAwaitingFirst() {
    return signing && encoded == null;
  }

  /**
   * Brings the status up to date.
   *
   * @param unsent the first object of which nothing has been sent
   */
  void refresh(ChannelSettings settings, Position unsent, long clockMs, long nowNs) {
    if (signing || (current != null && nowNs - refreshedNs < REFRESH_NS)) {
      return;
    }
    if (marks.isEmpty() || !marks.get(marks.size() - 1).position().equals(unsent)) {
      marks.add(new Mark(clockMs, unsent));
      thinMarks(clockMs);
    }
    Status status =
        new Status(
            id,
            next,
            passed.earlier(next),
            retained.earlier(next),
            List.copyOf(marks),
            finished,
            settings.nackAddress(),
            settings.catchUpUrl(),
            lineage,
            paused,
            unnumberedUs);
    if (!status.equals(current)) {
      current = status;
      refreshedNs = nowNs;
      signing = true;
      port.sign(Statement.STATUS, status.encode(), this::signed);
    }
  }

  private void signed(byte[] status) {
    signing = false;
    encoded = status;
    wake.run();
  }

  /** Drops the mark whose loss matters least for its age, so that they thin out geometrically. */
  private void thinMarks(long clockMs) {
    if (marks.size() <= Status.MAX_MARKS) {
      return;
    }
    int victim = 1;
    double least = Double.MAX_VALUE;
    for (int i = 1; i < marks.size() - 1; i++) {
      double older = clockMs - marks.get(i - 1).clockMs() + 250.0;
      double ratio = older / (clockMs - marks.get(i + 1).clockMs() + 250.0);
      if (ratio < least) {
        least = ratio;
        victim = i;
      }
    }
    marks.remove(victim);
  }
}
