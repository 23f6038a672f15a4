package org.evencast.bench.lab;

import static org.evencast.bench.lab.LabException.attempt;

import java.io.File;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.evencast.probe.workload.GeneratedContent;
import org.evencast.probe.workload.WorkloadFile;

/** Lists, compares and empties directory trees. */
public final class Trees {
  private Trees() {}

  /** The regular files below a directory, relative to it. */
  public static SortedSet<Path> list(Path root) {
    SortedSet<Path> files = new TreeSet<>();
    for (Path path : walk(root)) {
      if (Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS)) {
        files.add(root.relativize(path));
      }
    }
    return files;
  }

  /** One line for each file that is absent, extra or different. Empty if the trees are equal. */
  public static List<String> differences(Path expected, Path actual) {
    List<String> differences = new ArrayList<>();
    Set<Path> extra = list(actual);
    for (Path name : list(expected)) {
      if (!extra.remove(name)) {
        differences.add("absent: " + name);
      } else if (attempt(() -> Files.mismatch(expected.resolve(name), actual.resolve(name))) >= 0) {
        differences.add("different: " + name);
      }
    }
    extra.forEach(name -> differences.add("extra: " + name));
    return differences;
  }

  /** Whether the file is there, at its full size. */
  public static boolean holds(Path root, WorkloadFile file) {
    File found = root.resolve(file.name()).toFile();
    return found.isFile() && found.length() == file.size();
  }

  /** How many of these generated files are there with exactly their bytes. */
  public static int intact(List<WorkloadFile> files, Path root) {
    return (int)
        files.stream()
            .filter(
                file -> attempt(() -> GeneratedContent.matches(file, root.resolve(file.name()))))
            .count();
  }

  /** When a file was last written or renamed, by the kernel's clock, to within 10 ms. */
  public static Instant changed(Path file) {
    return ((FileTime) attempt(() -> Files.getAttribute(file, "unix:ctime"))).toInstant();
  }

  /** Makes a file's content, or a directory's names, survive a power cut. */
  public static void flush(Path path) {
    attempt(
        () -> {
          try (FileChannel channel = FileChannel.open(path)) {
            channel.force(true);
            return path;
          }
        });
  }

  /** Deletes all that is below a directory. */
  public static void empty(Path root) {
    walk(root).stream()
        .skip(1)
        .sorted(Comparator.reverseOrder())
        .forEach(path -> attempt(() -> Files.deleteIfExists(path)));
  }

  private static List<Path> walk(Path root) {
    return attempt(
        () -> {
          try (Stream<Path> paths = Files.walk(root)) {
            return paths.toList();
          } catch (UncheckedIOException e) {
            if (e.getCause() instanceof NoSuchFileException) {
              return walk(root); // A daemon removed it during the walk.
            }
            throw e;
          }
        });
  }
}
