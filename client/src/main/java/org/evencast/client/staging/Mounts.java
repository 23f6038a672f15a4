package org.evencast.client.staging;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.evencast.common.files.StateDirectory;

/**
 * Remembers the mount points that destinations have been on, so that nothing is published into the
 * bare directory that an unmounted disk leaves. Each is a link in the state directory. Thread-safe.
 */
public final class Mounts {
  private final Path state;
  private final LinkRegister known;

  Mounts(StateDirectory state) throws IOException {
    this.state = state.path();
    known = new LinkRegister(state.subdirectory("mounts"));
  }

  /** Throws, with advice for the operator, if a disk on the way to the path is not mounted. */
  public void require(Path path) throws IOException {
    if (known.targets().isEmpty()) {
      return;
    }
    Path real = resolved(path);
    for (Path point : known.targets()) {
      if (real.startsWith(point) && !isMountPoint(point) && known.confirm(point)) {
        throw new FileSystemException(
            point.toString(),
            null,
            "its disk is not mounted; mount it or, if it is gone for good, delete "
                + known.linkTo(point));
      }
    }
  }

  public boolean areMounted(Path path) {
    try {
      require(path);
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /**
   * Notes the mount points above a directory, except those that are above the state directory too.
   */
  void learn(Path directory) throws IOException {
    for (Path point = directory.toRealPath();
        !state.startsWith(point);
        point = StagingAreas.parentOf(point)) {
      if (isMountPoint(point)) {
        known.add(point);
      }
    }
  }

  /** A bind mount has the device number of what lies beneath it, but no rename crosses it. */
  private static boolean isMountPoint(Path directory) {
    try {
      return !StagingAreas.canRename(StagingAreas.parentOf(directory), directory);
    } catch (IOException e) {
      return false;
    }
  }

  /** The real path, of which the last parts need not exist. */
  private static Path resolved(Path path) throws IOException {
    Path parent = path.getParent();
    return parent == null || Files.exists(path)
        ? path.toRealPath()
        : resolved(parent).resolve(path.getFileName());
  }
}
