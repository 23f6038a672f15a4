package org.evencast.common.files;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Makes files and directory entries survive a power cut. Never opens a file for writing. */
public final class Durability {
  /** Each fsync waits for the device. One syncfs waits once, but for other programs' data too. */
  private static final int MOST_SINGLE_FLUSHES = 8;

  private static final boolean UNIX = File.separatorChar == '/';

  private Durability() {}

  /** Flushes a file's content and attributes, but not its name: for that, flush its directory. */
  public static void flushFile(Path file) throws IOException {
    try (FileChannel channel =
        ResourceShortage.outlast(() -> FileChannel.open(file, StandardOpenOption.READ))) {
      channel.force(true);
    }
  }

  /** Flushes the names made, renamed or removed in a directory. */
  public static void flushDirectory(Path directory) throws IOException {
    if (UNIX) {
      flushFile(directory);
    }
  }

  /**
   * Creates a directory and its parents if need be, and flushes it and them, up to the top of their
   * filesystem. It flushes those that exist too, since whoever made them, or renamed a file in
   * them, may have been killed before it could.
   */
  public static void createDirectories(Path directory) throws IOException {
    if (!Files.isDirectory(directory)) {
      Files.createDirectories(directory);
    }
    Path real = directory.toRealPath();
    Object device = Files.getAttribute(real, "unix:dev");
    for (Path above = real;
        above != null && Files.getAttribute(above, "unix:dev").equals(device);
        above = above.getParent()) {
      if (Files.isReadable(above) && Files.isWritable(above)) {
        flushDirectory(above);
      }
    }
  }

  /**
   * Gives a file that has been written another name in its directory. A power cut leaves the old
   * content under that name or the new.
   */
  public static void moveIntoPlace(Path draft, Path file) throws IOException {
    flushFile(draft);
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    flushDirectory(file.resolveSibling("."));
  }

  /** Flushes files and directories, on any filesystems, in the cheapest way for their number. */
  public static void flushAll(Collection<Path> paths) throws IOException {
    flush(paths, paths, Durability::flushFilesystem);
  }

  /** As {@link #flushAll}, for files in these directories, which saves a look at each file. */
  public static void flushWithNames(Collection<Path> files, Set<Path> directories)
      throws IOException {
    List<Path> paths = Stream.concat(files.stream(), directories.stream()).toList();
    flush(paths, directories, Durability::flushFilesystem);
  }

  /** {@code places} lie on every filesystem that holds one of the paths. */
  static void flush(Collection<Path> paths, Collection<Path> places, Predicate<Path> syncfs)
      throws IOException {
    // Linux reports a failed write to one syncfs only, so a second try would hide it.
    if (UNIX && paths.size() > MOST_SINGLE_FLUSHES && flushFilesystems(places, syncfs)) {

      return;
    }
    for (Path path : paths) {
      if (UNIX || !Files.isDirectory(path)) {
        flushFile(path);
      }
    }
  }

  private static boolean flushFilesystems(Collection<Path> paths, Predicate<Path> syncfs)
      throws IOException {
    Set<Path> parents = new HashSet<>();
    Set<Object> devices = new HashSet<>();
    for (Path path : paths) {
      // A directory may be a mount point, so only a file is sure to share its parent's filesystem.
      Path absolute = path.toAbsolutePath();
      Path directory = Files.isDirectory(absolute) ? absolute : absolute.resolveSibling(".");
      if (parents.add(directory) && devices.add(Files.getAttribute(directory, "unix:dev"))) {
        if (!syncfs.test(directory)) {
          // The error may be another program's. An fsync of each file tells, and names the file.
          return false;
        }
      }
    }
    return true;
  }

  private static boolean flushFilesystem(Path directory) {
    return Disk.of(directory).flushFilesystem(directory);
  }
}
