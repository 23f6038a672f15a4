package org.evencast.bench.histories;

import java.util.Collections;
import java.util.List;
import org.evencast.bench.simhost.World;

/**
 * Reads the daemons' logs for damage that they have found and mended. Neither a power cut nor the
 * network may do any, since a station with no return path could not make up for it.
 */
final class DamageChecker {
  private static final List<Fault> DAMAGING =
      List.of(Fault.LYING_CACHE, Fault.LOST_WRITES, Fault.FAILING_DISK);

  private DamageChecker() {}

  static void watch(World world, Plan plan) {
    if (Collections.disjoint(plan.faults(), DAMAGING)) {
      world.onNote(
          line -> {
            if (line.contains(" is damaged") || line.contains("Dropping object")) {
              world.fail("needless damage: " + line);
            }
          });
    }
  }
}
