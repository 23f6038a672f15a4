package org.evencast.server.inbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.LoggerFactory;

/**
 * A producer's word that a file is complete, whatever its name: the sticky bit. Linux gives that no
 * meaning on a regular file. Unlike an event, it reaches a server that starts later or sees the
 * inbox over NFS, and it costs that server no further system call.
 */
public final class CompleteMark {
  private static final int STICKY = 0x200;
  private static final int PERMISSIONS = 0x1ff;

  private CompleteMark() {}

  /** Marks a file if its filesystem allows. Without the mark it is sent too, but may wait. */
  public static void set(Path file) {
    try {
      int mode = (int) Files.getAttribute(file, "unix:mode");
      Files.setAttribute(file, "unix:mode", (mode & PERMISSIONS) | STICKY);
    } catch (IOException | UnsupportedOperationException e) {
      LoggerFactory.getLogger(CompleteMark.class).debug("Cannot mark {} as complete", file, e);
    }
  }

  static boolean isIn(int mode) {
    return (mode & STICKY) != 0;
  }
}
