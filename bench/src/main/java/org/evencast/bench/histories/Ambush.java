package org.evencast.bench.histories;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.evencast.bench.simhost.World;

/**
 * Lies in wait at a few of the daemons' flushes, and strikes just before or after one. The moments
 * at which a flush matters are too short for chance to find, and some flushes are rare.
 */
final class Ambush {
  private static final int MOST_STRIKES = 3;

  private final World world;
  private final Dice dice;
  private final Mischief mischief;
  private final Experiment experiment;
  private final double shareOfFlushes;
  private final Map<String, Boolean> watched = new HashMap<>();
  private int strikesLeft = MOST_STRIKES;

  Ambush(World world, Dice dice, Plan plan, Mischief mischief, Experiment experiment) {
    this.world = world;
    this.dice = dice;
    this.mischief = mischief;
    this.experiment = experiment;
    shareOfFlushes = plan.ambushed() ? 0.1 : 0;
  }

  void watch(Site<?> site) {
    site.machine.beforeFlush(
        flush -> {
          boolean aimedAt = flush.equals(experiment.flush());
          boolean chosen = watched.computeIfAbsent(flush, first -> dice.chance(shareOfFlushes));
          if ((aimedAt || chosen) && strikesLeft > 0 && dice.chance(0.5)) {
            strikesLeft--;
            world.note("AMBUSH at " + site.machine.name + " in " + flush);
            mischief.cutOff(site);
          }
          return aimedAt && experiment.leftOut();
        });
  }

  void end() {
    strikesLeft = 0;
  }

  /** The names of the flushes that the daemons have made. */
  Set<String> flushes() {
    return Set.copyOf(watched.keySet());
  }
}
