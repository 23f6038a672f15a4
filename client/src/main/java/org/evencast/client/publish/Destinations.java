package org.evencast.client.publish;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.evencast.client.staging.StagingAreas.parentOf;

import java.io.IOException;
import java.nio.file.AccessMode;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.evencast.client.staging.StagingAreas;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.Durability;
import org.evencast.common.files.Errno;
import org.evencast.common.files.FileNames;
import org.evencast.common.files.Utf8Paths;

/** The directories of one batch of files: each is checked once, and flushed once. */
final class Destinations {
  /** What a filesystem says when it will never take this name, or never let it be replaced. */
  private static final Set<Errno> LASTING_ERRORS =
      Set.of(
          Errno.NAME_TOO_LONG,
          Errno.INVALID_ARGUMENT,
          Errno.INVALID_CHARACTER,
          Errno.OTHER_FILESYSTEM,
          Errno.IS_A_DIRECTORY,
          Errno.NOT_PERMITTED);

  /** A file can never be put in its place. */
  static final class Refusal extends Exception {
    private static final long serialVersionUID = 1;

    Refusal(String cause) {
      super(cause, null, false, false);
    }

    String cause() {
      return String.valueOf(getMessage());
    }
  }

  private record Route(Path area, Path parent) {}

  private final StagingAreas areas;
  private final Set<Path> checked = new HashSet<>();
  private final Map<Route, Boolean> renameable = new HashMap<>();
  private final Map<Path, String> texts = new HashMap<>();
  private final Set<Path> changed = new HashSet<>();

  Destinations(StagingAreas areas) {
    this.areas = areas;
  }

  /** Checks a name, makes the directories on the way to it, and returns its path. */
  Path prepare(Path directory, String name) throws IOException, Refusal {
    String refusal = FileNames.refusal(name);
    if (refusal != null) {
      throw new Refusal(refusal);
    }
    if (name.startsWith(StagingAreas.PREFIX) || name.contains("/" + StagingAreas.PREFIX)) {
      throw new Refusal("names that begin with " + StagingAreas.PREFIX + " are kept for staging");
    }
    Path target = Utf8Paths.resolve(directory, name);
    makeDirectory(directory, parentOf(target));
    return target;
  }

  /** Returns the staged file, after copying it to the target's filesystem if it is on another. */
  Path bringNear(Path staged, Path directory, Path target) throws IOException {
    Path parent = parentOf(target);
    if (canRename(parentOf(staged), parent)) {
      return staged;
    }
    Path top = parent;
    while (!top.equals(directory) && StagingAreas.canRename(parentOf(top), parent)) {
      top = parentOf(top);
    }
    areas.forget(top);
    Path near = areas.areaFor(top).resolve(staged.getFileName());
    Files.move(staged, near, REPLACE_EXISTING);
    // Were the first copy to come back after a power cut, the file would look unpublished.
    Durability.flushDirectory(parentOf(staged));
    return near;
  }

  /** Publishes a file. */
  void rename(Path staged, Path directory, String name, Path target) throws IOException, Refusal {
    try {
      try {
        Files.move(staged, target, ATOMIC_MOVE);
      } catch (NoSuchFileException e) {
        // Consumers remove the directories that they have emptied.
        checked.clear();
        Files.move(staged, prepare(directory, name), ATOMIC_MOVE);
      }
    } catch (FileSystemException e) {
      throw orRefuse(target, e);
    }
    changed.add(parentOf(target));
  }

  /** Makes the renames so far survive a power cut. */
  void flush() throws IOException {
    try {
      Durability.flushAll(changed);
    } catch (FileSystemException e) {
      changed.removeIf(directory -> !Files.isReadable(directory));
      Durability.flushAll(changed);
    }
  }

  private boolean canRename(Path area, Path parent) throws IOException {
    Route route = new Route(area, parent);
    Boolean known = renameable.get(route);
    if (known == null) {
      parent.getFileSystem().provider().checkAccess(parent, AccessMode.WRITE);
      known = StagingAreas.canRename(area, parent);
      renameable.put(route, known);
    }
    return known;
  }

  /** The operator's own directory may be a symbolic link. Nothing below it may. */
  private void makeDirectory(Path top, Path directory) throws IOException, Refusal {
    if (directory.equals(top)) {
      if (!checked.contains(top)) {
        StagingAreas.createDurably(top);
        checked.add(top);
      }
      return;
    }
    // The key names the top too, because one subscription's top may lie below another's.
    Path key = top.resolve(StagingAreas.PREFIX).resolve(top.relativize(directory));
    if (checked.contains(key)) {
      return;
    }
    makeDirectory(top, parentOf(directory));
    try {
      Files.createDirectory(directory);
      changed.add(parentOf(directory));
    } catch (FileAlreadyExistsException e) {
      requireDirectory(directory);
    } catch (FileSystemException e) {
      throw orRefuse(directory, e);
    }
    checked.add(key);
  }

  private static void requireDirectory(Path path) throws IOException, Refusal {
    BasicFileAttributes found =
        Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS);
    if (!found.isDirectory()) {
      throw new Refusal(
          FileNames.printable(path.toString())
              + (found.isSymbolicLink()
                  ? " is a symbolic link, which is not followed"
                  : " is a file, where a directory is needed"));
    }
  }

  private static IOException orRefuse(Path path, FileSystemException error) throws Refusal {
    if (LASTING_ERRORS.contains(Errno.of(error)) || Files.isDirectory(path, NOFOLLOW_LINKS)) {
      throw new Refusal(DiskErrors.describe(path, error));
    }
    return error;
  }

  String textOf(Path directory) {
    return texts.computeIfAbsent(directory, Destinations::text);
  }

  /** A directory as text for the ledger, exact in any locale. */
  private static String text(Path directory) {
    String name = Utf8Paths.relativeName(Path.of("/"), directory);
    return name == null ? directory.toString() : "/" + name;
  }

  static Path path(String text) {
    return Utf8Paths.resolve(Path.of("/"), text.substring(1));
  }
}
