package org.evencast.bench.simhost;

import java.util.HashMap;
import java.util.Map;

/** What is wrong with a simulated database, bucket or broker, and until when. */
public final class ServerFaults {
  private static final long CALL_NS = 300_000;
  private static final long SLOW_CALL_NS = 400_000_000;
  private static final long TIME_OUT_NS = 2_000_000_000;
  private static final double FLAKY_SHARE = 0.15;

  public long awayUntilNs;
  public long slowUntilNs;

  /** Some calls fail, and half of the writes among those have taken effect all the same. */
  public long flakyUntilNs;

  private final Map<Machine, Long> cutUntilNs = new HashMap<>();
  private final World world;

  ServerFaults(World world) {
    this.world = world;
  }

  /** The server cannot be reached from this machine alone. */
  public void cutOff(Machine machine, long untilNs) {
    cutUntilNs.put(machine, untilNs);
  }

  /** Lets a call take its time, and returns whether it reaches the server. */
  boolean admits(SimProcess caller, boolean writes) {
    caller.step(writes);
    long nowNs = caller.ownTimeNs();
    if (nowNs < cutUntilNs.getOrDefault(caller.machine, 0L)) {
      caller.spend(TIME_OUT_NS);
      return false;
    }
    caller.spend(nowNs < slowUntilNs ? SLOW_CALL_NS : CALL_NS);
    return nowNs >= awayUntilNs && !isFlaky(caller);
  }

  /** Whether the answer to a write comes back. */
  boolean answers(SimProcess caller) {
    caller.step(true);
    return !isFlaky(caller);
  }

  private boolean isFlaky(SimProcess caller) {
    return caller.ownTimeNs() < flakyUntilNs && world.happens(FLAKY_SHARE);
  }
}
