package org.evencast.client.publish;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.evencast.client.staging.StagingAreas.parentOf;

import java.io.IOException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.evencast.client.staging.StagingAreas;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.Durability;
import org.evencast.common.files.Errno;
import org.evencast.common.files.FileNames;
import org.evencast.common.files.FreeName;

/** The directories of one batch of files: each is checked once, and flushed once. */
final class Destinations {
  /** What a filesystem says when it will never take this name, or never let it be replaced. */
  private static final Set<Errno> LASTING_ERRORS =
      Set.of(
          Errno.NAME_TOO_LONG,
          Errno.INVALID_ARGUMENT,
          Errno.INVALID_CHARACTER,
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

  /** Something stands in a file's way, until somebody removes it. */
  static final class Obstacle extends FileSystemException {
    private static final long serialVersionUID = 1;

    Obstacle(Path path, String what) {
      super(path.toString(), null, what + "; move it away");
    }
  }

  /** Consumers and retention may remove an empty directory just before the rename into it. */
  private static final int TRIES = 5;

  private final StagingAreas areas;
  private final boolean durable;
  private final Set<Path> checked = new HashSet<>();
  private final Map<Path, IOException> unusable = new HashMap<>();
  private final Set<Path> changed = new HashSet<>();

  Destinations(StagingAreas areas, boolean durable) {
    this.areas = areas;
    this.durable = durable;
  }

  /** Throws if no file may have this name. */
  static void check(String name) throws Refusal {
    String refusal = StagingAreas.refusal(name);
    if (refusal != null) {
      throw new Refusal(refusal);
    }
  }

  /** Puts a file in its place. Returns false if another has the name and is not to be replaced. */
  boolean publish(Move move, boolean replace) throws IOException, Refusal {
    Path target = move.target();
    for (int tries = 1; ; tries++) {
      try {
        makeDirectory(move.lastTrusted, parentOf(target));
        if (move.mayHaveOtherCopies) {
          removeOtherCopies(move);
        }
        return rename(move.staged, target, replace);
      } catch (NoSuchFileException e) {
        checked.clear();
        if (tries >= TRIES) {
          throw e;
        }
      } catch (AtomicMoveNotSupportedException e) {
        if (tries >= TRIES) {
          throw new Refusal(DiskErrors.describe(target, e));
        }
        bringNear(move, parentOf(target));
      }
    }
  }

  private boolean rename(Path staged, Path target, boolean replace) throws IOException, Refusal {
    try {
      if (replace) {
        Files.move(staged, target, ATOMIC_MOVE);
      } else if (!FreeName.take(staged, target)) {
        return false;
      }
    } catch (FileSystemException e) {
      throw Files.isDirectory(target, NOFOLLOW_LINKS)
          ? new Obstacle(target, "a directory stands where a file is needed")
          : orRefuse(target, e);
    }
    changed.add(parentOf(target));
    return true;
  }

  /**
   * Copies a staged file to where a rename can reach {@code parent}. Only the rename itself shows
   * the border of a project quota, so the highest directory on the same mount is tried first.
   */
  private void bringNear(Move move, Path parent) throws IOException {
    Path highest = parent;
    while (!highest.equals(move.top) && StagingAreas.canRename(parentOf(highest), parent)) {
      highest = parentOf(highest);
    }
    Path from = parentOf(move.staged);
    Path area = areas.areaInside(highest);
    area = area.equals(from) ? areas.areaInside(parent) : area;
    if (area.equals(from)) {
      return;
    }
    // A restart finds the file by its staged name, so a whole copy must have that name at all
    // times.
    Path copy = area.resolve("copy");
    Path near = area.resolve(move.staged.getFileName());
    try {
      Files.copy(move.staged, copy, REPLACE_EXISTING);
      Files.setLastModifiedTime(copy, Files.getLastModifiedTime(move.staged));
      flushIfDurable(copy);
      Files.move(copy, near, ATOMIC_MOVE);
    } finally {
      StagingAreas.delete(copy);
    }
    move.staged = near;
    move.mayHaveOtherCopies = true;
  }

  /**
   * Were another copy to stay, or to come back after a power cut, the file would look unpublished.
   * One that is gone may have been removed by a run that ended before its flush.
   */
  private void removeOtherCopies(Move move) throws IOException {
    Path own = parentOf(move.staged);
    String name = move.staged.getFileName().toString();
    Files.size(move.staged); // Throws unless the copy that is to stay is there.
    flushIfDurable(own);
    for (Path area : areas.mayHaveHeld(name, move.target())) {
      if (!area.equals(own)) {
        Files.deleteIfExists(area.resolve(name));
        flushIfDurable(area);
      }
    }
    move.mayHaveOtherCopies = false;
  }

  private void flushIfDurable(Path path) throws IOException {
    if (durable) {
      Durability.flushAll(List.of(path));
    }
  }

  /**
   * Adds the directories on a file's way to the next flush, since an earlier attempt may have
   * changed them.
   */
  void doubt(Move move) {
    for (Path directory = move.target().getParent();
        directory != null && directory.startsWith(move.top);
        directory = directory.getParent()) {
      changed.add(directory);
    }
  }

  /** Makes the renames so far survive a power cut. */
  void flush() throws IOException {
    while (durable) {
      try {
        Durability.flushAll(changed);
        return;
      } catch (FileSystemException e) {
        if (!changed.removeIf(directory -> !Files.isReadable(directory))) {
          throw e;
        }
      }
    }
  }

  /** The operator's own directory may be a symbolic link. Nothing below it may. */
  private void makeDirectory(Path top, Path directory) throws IOException, Refusal {
    if (directory.equals(top)) {
      makeTop(top);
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
      areas.mounts().require(directory);
    } catch (FileSystemException e) {
      throw orRefuse(directory, e);
    }
    checked.add(key);
  }

  private void makeTop(Path top) throws IOException {
    IOException known = unusable.get(top);
    if (known != null) {
      throw known;
    }
    if (!checked.contains(top)) {
      try {
        areas.restore(top);
      } catch (NoSuchFileException removed) {
        throw removed;
      } catch (IOException e) {
        unusable.put(top, e);
        throw e;
      }
      checked.add(top);
    }
  }

  private static void requireDirectory(Path path) throws IOException, Refusal {
    BasicFileAttributes found =
        Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS);
    if (found.isSymbolicLink()) {
      throw new Refusal(
          FileNames.printable(path.toString()) + " is a symbolic link, which is not followed");
    }
    if (!found.isDirectory()) {
      throw new Obstacle(path, "a file stands where a directory is needed");
    }
  }

  private static IOException orRefuse(Path path, FileSystemException error) throws Refusal {
    if (LASTING_ERRORS.contains(Errno.of(error))) {
      throw new Refusal(DiskErrors.describe(path, error));
    }
    return error;
  }
}
