package org.evencast.server.intake;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.evencast.common.files.Durability;
import org.evencast.common.files.FileNames;
import org.evencast.common.files.Utf8Paths;

/**
 * Files that were renamed out of the inbox's sight, to become one object.
 *
 * @param directory holds them under their relative names. It is in the store, unless the inbox is
 *     on another filesystem; then it is a hidden one in the inbox
 * @param bytes their sizes together, when they were found
 */
record TakenFiles(long id, Path directory, List<String> names, long bytes) {
  static final String HIDDEN_PREFIX = ".evencast-";

  Path pathOf(String name) {
    return Utf8Paths.resolve(directory, name);
  }

  /** Finds what an earlier attempt, or an earlier run, left in a directory. */
  static TakenFiles find(long id, Path directory) throws IOException {
    List<String> names = new ArrayList<>();
    long[] bytes = {0};
    if (Files.exists(directory, NOFOLLOW_LINKS)) {
      Files.walkFileTree(
          directory,
          new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes stat)
                throws IOException {
              String name = Utf8Paths.relativeName(directory, file);
              if (name == null || FileNames.refusal(name) != null) {
                throw new IOException("it holds a name that cannot be sent; move it away");
              }
              names.add(name);
              bytes[0] += stat.size();
              return FileVisitResult.CONTINUE;
            }
          });
    }
    names.sort(null);
    return new TakenFiles(id, directory, names, bytes[0]);
  }

  /** The hidden directories in an inbox, by id. */
  static Map<Long, Path> hiddenIn(Path inbox) throws IOException {
    Map<Long, Path> found = new TreeMap<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(inbox, HIDDEN_PREFIX + "*")) {
      for (Path entry : entries) {
        String id = entry.getFileName().toString().substring(HIDDEN_PREFIX.length());
        // Ids have 16 digits until the year 2286; a longer number would push all later ones up.
        if (id.matches("\\d{1,16}") && Files.isDirectory(entry, NOFOLLOW_LINKS)) {
          found.put(Long.parseLong(id), entry);
        }
      }
    } catch (DirectoryIteratorException e) {
      throw e.getCause();
    }
    return found;
  }

  /**
   * Comes before a copy of the files is stored, or one is dropped. Otherwise a power cut could put
   * them back into the inbox, to be sent a second time.
   */
  void flushRenames() throws IOException {
    Set<Path> directories = new LinkedHashSet<>();
    for (String name : names) {
      Path parent = pathOf(name).getParent();
      if (!directories.contains(parent)) {
        directories.addAll(upTo(requireNonNull(directory.getParent()), requireNonNull(parent)));
      }
    }
    Durability.flushAll(directories);
  }

  /** A file and the directories that lead to it, from the innermost to {@code top}. */
  static Set<Path> upTo(Path top, Path file) {
    Set<Path> paths = new LinkedHashSet<>();
    for (Path path = file; path != null && path.startsWith(top); path = path.getParent()) {
      paths.add(path);
    }
    return paths;
  }
}
