package org.evencast.client.staging;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.Durability;
import org.evencast.common.files.FileNames;
import org.evencast.common.files.StateDirectory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The directories that hold staged files: one in the state directory, and a dot-directory in each
 * destination that a rename from there cannot reach. Thread-safe.
 */
public final class StagingAreas {
  /** How the name of a dot-directory begins. */
  public static final String PREFIX = ".evencast-";

  private static final Logger LOG = LoggerFactory.getLogger(StagingAreas.class);
  private static final int SET_GROUP_ID = 0x400;
  private static final int MAX_REMEMBERED = 8192;

  private final Path home;

  private final Mounts mounts;
  private final String dotName;

  /** Kept on disk, so that a later run finds them whatever its settings. */
  private final LinkRegister dotDirectories;

  private final Map<Path, Path> byDestination = new ConcurrentHashMap<>();

  public StagingAreas(StateDirectory state, long stationId) throws IOException {
    home = state.subdirectory("staging");
    mounts = new Mounts(state);
    dotName = PREFIX + Long.toHexString(stationId);
    dotDirectories = new LinkRegister(state.subdirectory("staging-elsewhere"));
  }

  /** Why a station publishes no file of this name, or null. */
  public static @Nullable String refusal(String name) {
    String refusal = FileNames.refusal(name);
    if (refusal == null && (name.startsWith(PREFIX) || name.contains("/" + PREFIX))) {
      return "names that begin with " + PREFIX + " are kept for staging";
    }
    return refusal;
  }

  public Mounts mounts() {
    return mounts;
  }

  /** The area in the state directory. */
  public Path home() {
    return home;
  }

  /** Creates a directory again if it has been removed, unless its disk is not mounted. */
  public void restore(Path destination) throws IOException {
    if (Files.isDirectory(destination)) {
      mounts.require(destination);
    } else {
      create(destination);
    }
  }

  /** As {@link #restore}, and notes the destination's disk, so that it is missed from now on. */
  public void prepare(Path destination) throws IOException {
    restore(destination);
    mounts.learn(destination);
  }

  private void create(Path destination) throws IOException {
    mounts.require(destination);
    Durability.createDirectories(destination);
  }

  /** Creates the destination if need be, and returns an area on its filesystem. */
  public Path areaFor(Path destination) throws IOException {
    Path area = byDestination.get(destination);
    if (area != null && Files.isDirectory(area)) {
      return area;
    }
    create(destination);
    if (!canRename(home, destination) || handsDownGroup(destination)) {
      return areaInside(destination);
    }
    restore(home);
    mounts.learn(destination);
    return remember(destination, home);
  }

  /** Returns the directory's own area, which serves it from now on. */
  public Path areaInside(Path directory) throws IOException {
    Path area = directory.resolve(dotName);
    if (Files.isSymbolicLink(area)) {
      throw new FileAlreadyExistsException(area.toString());
    }
    create(directory);
    mounts.learn(directory);
    dotDirectories.add(area);
    Durability.createDirectories(area);
    return remember(directory, area);
  }

  /** Makes {@link #areaFor} look afresh, as after a change of mounts. */
  public void forget(Path destination) {
    byDestination.remove(destination);
  }

  public @Nullable Path find(String name) {
    return findAll(name).stream().findFirst().orElse(null);
  }

  /** The staged files of this name. One that cannot be looked at counts as present. */
  public List<Path> findAll(String name) {
    return all().map(area -> area.resolve(name)).filter(file -> !Files.notExists(file)).toList();
  }

  /** The areas that hold a staged file of this name, or lie on its way to the target. */
  public List<Path> mayHaveHeld(String name, Path target) {
    return all()
        .filter(
            area ->
                area.equals(home)
                    || target.startsWith(parentOf(area))
                    || Files.exists(area.resolve(name)))
        .filter(area -> !Files.notExists(area))
        .toList();
  }

  /** Whether a dot-directory above the path is gone, as when its disk is not mounted. */
  public boolean lacksAreaAbove(Path target) {
    return dotDirectories.targets().stream()
        .anyMatch(area -> target.startsWith(parentOf(area)) && !Files.isDirectory(area));
  }

  /** Deletes every staged file that does not have one of these names. */
  public void sweep(Set<String> keep) {
    for (Path area : all().filter(a -> Files.isDirectory(a, NOFOLLOW_LINKS)).toList()) {
      try {
        list(area).stream()
            .filter(file -> !keep.contains(file.getFileName().toString()))
            .forEach(StagingAreas::delete);
      } catch (IOException e) {
        LOG.warn("Cannot clean {}", DiskErrors.describe(area, e));
      }
    }
  }

  /** Removes the dot-directories that hold nothing. */
  public void removeEmpty() {
    for (Path area : dotDirectories.targets()) {
      try {
        Files.delete(area);
        dotDirectories.remove(area);
      } catch (IOException e) {
        LOG.debug("Keeping {}", area, e);
      }
    }
  }

  /** Deletes a staged file. If that fails, the sweep at the next start tries again. */
  public static void delete(Path staged) {
    try {
      Files.deleteIfExists(staged);
    } catch (IOException e) {
      LOG.debug("Cannot delete {}", staged, e);
    }
  }

  /**
   * Whether a file can be renamed from one directory into the other. Two mounts of one device
   * cannot, which Linux says before it looks for the file; so asking disturbs no watcher.
   */
  public static boolean canRename(Path from, Path to) throws IOException {
    String absent = PREFIX + "absent";
    try {
      Files.move(from.resolve(absent), to.resolve(absent), ATOMIC_MOVE);
      return true;
    } catch (AtomicMoveNotSupportedException e) {
      return false;
    } catch (NoSuchFileException e) {
      return Files.getAttribute(from, "unix:dev").equals(Files.getAttribute(to, "unix:dev"));
    }
  }

  public static Path parentOf(Path path) {
    Path parent = path.getParent();
    return parent == null ? path : parent;
  }

  /** A file takes a set-group-id directory's group only if it is made below that directory. */
  private static boolean handsDownGroup(Path directory) throws IOException {
    return ((int) Files.getAttribute(directory, "unix:mode") & SET_GROUP_ID) != 0;
  }

  private Path remember(Path destination, Path area) {
    if (byDestination.size() >= MAX_REMEMBERED) {
      byDestination.clear();
    }
    byDestination.put(destination, area);
    return area;
  }

  private Stream<Path> all() {
    return Stream.concat(Stream.of(home), dotDirectories.targets().stream());
  }

  private static List<Path> list(Path directory) throws IOException {
    try (Stream<Path> entries = Files.list(directory)) {
      return entries.toList();
    }
  }
}
