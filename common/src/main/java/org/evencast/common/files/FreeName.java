package org.evencast.common.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Gives a file a name that nothing has, in one step. The JDK looks first, and then replaces. */
public final class FreeName {
  private FreeName() {}

  /**
   * Returns false if the name is taken.
   *
   * @throws AtomicMoveNotSupportedException if a rename cannot reach it
   */
  public static boolean take(Path file, Path name) throws IOException {
    if (Disk.of(file).renameUnlessTaken(file, name)) {
      return true;
    }
    try {
      Files.createLink(name, file);
    } catch (FileAlreadyExistsException e) {
      // It may be this very file, linked just before a crash.
      if (!Files.isRegularFile(name, NOFOLLOW_LINKS) || !Files.isSameFile(file, name)) {
        return false;
      }
    } catch (FileSystemException e) {
      // Either the filesystem has no links, or the rename fails too and says why.
      if (Files.exists(name, NOFOLLOW_LINKS)) {
        return false;
      }
      Files.move(file, name, ATOMIC_MOVE);
      return true;
    }
    Files.delete(file);
    return true;
  }
}
