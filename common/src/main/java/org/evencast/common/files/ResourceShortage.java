package org.evencast.common.files;

import java.io.IOException;

/** Waits out a moment without descriptors or kernel memory, where failing would cost a file. */
public final class ResourceShortage {
  private static final int TRIES = 200;
  private static final long PAUSE_MS = 50;

  private ResourceShortage() {}

  /** Repeats the operation for up to 10 s while it fails for a shortage. */
  public static <T> T outlast(IoCall<T> operation) throws IOException {
    for (int tries = 1; ; tries++) {
      try {
        return operation.run();
      } catch (IOException e) {
        if (tries == TRIES || !Errno.of(e).isShortage()) {
          throw e;
        }
        pause(e);
      }
    }
  }

  private static void pause(IOException error) throws IOException {
    try {
      Thread.sleep(PAUSE_MS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw error;
    }
  }
}
