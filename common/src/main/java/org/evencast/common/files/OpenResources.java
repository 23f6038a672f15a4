package org.evencast.common.files;

import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.LoggerFactory;

/** What a daemon has opened. Closing goes from the last to the first, past any that fails. */
public final class OpenResources implements AutoCloseable {
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  public <T extends AutoCloseable> T own(T part) {
    opened.push(part);
    return part;
  }

  public void onClose(Runnable step) {
    opened.push(step::run);
  }

  @Override
  public void close() {
    while (!opened.isEmpty()) {
      try {
        opened.pop().close();
      } catch (Exception e) {
        LoggerFactory.getLogger(OpenResources.class).warn("Cannot stop cleanly", e);
      }
    }
  }
}
