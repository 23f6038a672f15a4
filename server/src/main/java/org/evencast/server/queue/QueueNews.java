package org.evencast.server.queue;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What has happened on a channel since its queue's last transaction. */
public final class QueueNews {
  public final List<SealedObject> sealed = new ArrayList<>();

  /** By object id, the leading blocks that are out. */
  public final Map<Long, Integer> progress = new LinkedHashMap<>();

  /** By object id, whether the pass that ended was whole. */
  public final Map<Long, Boolean> passed = new LinkedHashMap<>();

  /** The steps of retention whose content has been removed. */
  public final List<Retention.Step> removed = new ArrayList<>();

  /** Whether another writer has changed the queue. */
  public boolean arrivals;

  public boolean isEmpty() {
    return !arrivals
        && sealed.isEmpty()
        && progress.isEmpty()
        && passed.isEmpty()
        && removed.isEmpty();
  }
}
