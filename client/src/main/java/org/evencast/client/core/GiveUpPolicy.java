package org.evencast.client.core;

import java.util.ArrayDeque;
import org.evencast.wire.Heartbeat;

/** Decides when a stream stops waiting for an object. It acts only on what may be believed. */
final class GiveUpPolicy {
  private static final long SECOND_NS = 1_000_000_000;

  /** With no return path: time for late packets, and for two showings of the file list. */
  private static final long ONE_WAY_NS = 5 * SECOND_NS;

  /** Where there is catch-up, NACKs get this long; multicast serves a common loss best. */
  private static final long CATCH_UP_NS = 20 * SECOND_NS;

  /** A limited station drops a begun object that its budget has not reached for this long. */
  private static final long LIMITED_NS = 30 * SECOND_NS;

  /** A station that comes back to more objects than this is alone in lacking them, and fetches. */
  private static final int BACKLOG = 16;

  /** Where {@link SenderState#passed} stood at some time. */
  private record Sample(long atNs, long passed) {}

  private final ArrayDeque<Sample> samples = new ArrayDeque<>();
  private final SenderState sender;
  private final Assemblies assemblies;
  private final StreamPort port;
  private final boolean nack;

  /** Only what is missing when the stream is first heard can be a backlog. */
  private boolean backlogJudged;

  GiveUpPolicy(SenderState sender, Assemblies assemblies, StreamPort port, boolean nack) {
    this.sender = sender;
    this.assemblies = assemblies;
    this.port = port;
    this.nack = nack;
  }

  /** Gives up what can no longer come, or would come more cheaply by catch-up. */
  void review(Heartbeat latest, long nowNs) {
    boolean limited = sender.limitsStation(nowNs);
    if (samples.isEmpty() || nowNs - samples.getLast().atNs >= SECOND_NS / 2) {
      samples.add(new Sample(nowNs, sender.passed()));
      if (nowNs - samples.getFirst().atNs > 2 * CATCH_UP_NS) {
        samples.remove();
      }
      if (limited && !port.canCatchUp()) {
        dropStarved(nowNs);
      }
    }
    if (assemblies.open.next(0) >= sender.next() || port.isCongested()) {
      backlogJudged |= sender.next() > 0;
      return;
    }
    Cause tooOld = limited ? Cause.REPAIR_BUDGET : Cause.RETENTION_PASSED;
    assemblies.giveUp(0, sender.retained(), nack ? tooOld : Cause.PACKET_LOSS);
    if (!nack) {
      assemblies.giveUp(0, passedBy(nowNs - ONE_WAY_NS), Cause.PACKET_LOSS);
    } else if (port.canCatchUp()) {
      long sent = latest.open().isEmpty() ? latest.horizon() : latest.open().get(0).from();
      sent = Math.min(sent, sender.next());
      boolean wasAway = !backlogJudged && assemblies.openBefore(sent) > BACKLOG;
      backlogJudged = true;
      long end = wasAway || limited ? sent : passedBy(nowNs - CATCH_UP_NS);
      assemblies.giveUp(0, end, limited ? Cause.REPAIR_BUDGET : Cause.BEHIND);
    }
  }

  private void dropStarved(long nowNs) {
    for (Assembly assembly : assemblies.all()) {
      if (assembly.number < sender.passed() && assembly.idleNs(nowNs) > LIMITED_NS) {
        assemblies.giveUp(assembly.number, assembly.number + 1, Cause.REPAIR_BUDGET);
      }
    }
  }

  private long passedBy(long timeNs) {
    long found = 0;
    for (Sample sample : samples) {
      found = sample.atNs <= timeNs ? sample.passed : found;
    }
    return found;
  }
}
