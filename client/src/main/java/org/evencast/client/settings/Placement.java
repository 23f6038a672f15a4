package org.evencast.client.settings;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where one file goes.
 *
 * @param top the destination: the part of the directory that all such files of the stream share
 * @param directory what the file's name is added to. It is {@code top}, or lies below it
 * @param route null if no route takes the file
 */
public record Placement(Path top, Path directory, @Nullable Route route) {
  /**
   * The last directory that may be a symbolic link. Below it a sender chooses the names, and must
   * not be able to choose a way out.
   */
  public Path lastTrusted() {
    return route == null ? directory : top;
  }
}
