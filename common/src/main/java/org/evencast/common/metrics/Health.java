package org.evencast.common.metrics;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What is wrong with a daemon right now. Logs each trouble once, and its end. Thread-safe. */
public final class Health {
  private static final Logger LOG = LoggerFactory.getLogger(Health.class);

  private final Map<String, String> troubles = new ConcurrentSkipListMap<>();

  /** Records that {@code subject}, such as "state disk", is in trouble until it is cleared. */
  public void report(String subject, String reason) {
    if (troubles.put(subject, reason) == null) {
      LOG.warn("{}: {}", subject, reason);
    }
  }

  public void clear(String subject) {
    if (troubles.remove(subject) != null) {
      LOG.info("{}: recovered", subject);
    }
  }

  /** Reports the trouble, or clears the subject if there is none. */
  public void update(String subject, @Nullable String trouble) {
    if (trouble == null) {
      clear(subject);
    } else {
      report(subject, trouble);
    }
  }

  /** Drops a trouble whose subject is gone, which is no recovery. */
  public void forget(String subject) {
    troubles.remove(subject);
  }

  /** One line for each trouble; empty when healthy. */
  public List<String> reasons() {
    return troubles.entrySet().stream().map(e -> e.getKey() + ": " + e.getValue()).toList();
  }
}
