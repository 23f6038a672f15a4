package org.evencast.server.core;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The objects that a channel is sending or has lately sent; older ones are recalled on demand. */
final class RepairableObjects {
  private static final int RECALL_BATCH = 256;

  private final Map<Long, RepairableObject> objects = new HashMap<>();
  private final ArrayDeque<Long> evictable = new ArrayDeque<>();
  private final ChannelPort port;
  private final LinkBudget budget;
  private boolean recalling;

  RepairableObjects(ChannelPort port, LinkBudget budget) {
    this.port = port;
    this.budget = budget;
  }

  @Nullable RepairableObject find(long number) {
    return objects.get(number);
  }

  RepairableObject beginFirstPass(Pass pass) {
    RepairableObject known = new RepairableObject(pass.object(), pass.firstBlock());
    known.inFirstPass = true;
    objects.put(pass.object().number(), known);
    return known;
  }

  void endFirstPass(RepairableObject known) {
    known.inFirstPass = false;
    known.blocksSent = known.object.layout().blocks();
    keep(known);
  }

  /** Asks for some objects from {@code from}. The station's next NACK will find them. */
  void recall(long from, long to) {
    if (!recalling) {
      recalling = true;
      port.recall(from, Math.min(to, from + RECALL_BATCH));
    }
  }

  void recalled(List<Outgoing> found) {
    recalling = false;
    for (Outgoing object : found) {
      if (!objects.containsKey(object.number())) {
        keep(new RepairableObject(object, object.layout().blocks()));
      }
    }
  }

  private void keep(RepairableObject known) {
    objects.put(known.object.number(), known);
    evictable.add(known.object.number());
    while (evictable.size() > budget.knownObjectsPerChannel()) {
      objects.remove(evictable.remove());
    }
  }
}
