package org.evencast.server.intake;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.FileNames;
import org.evencast.common.files.PermissionLine;
import org.evencast.common.files.Utf8Paths;
import org.jspecify.annotations.Nullable;

/**
 * The files that a user names on a command line. A file travels under its own name, and a directory
 * under its own with all that is in it; "dir/." stands for the content alone.
 *
 * @param directories none, unless they were asked for. Each comes before those in it
 * @param skipped a line for each link or special file inside a directory
 * @param refused a line for each file that should be sent and cannot
 */
public record FileArguments(
    List<File> files, List<File> directories, List<String> skipped, List<String> refused) {

  /** A file, and the name that it travels under. */
  public record File(String name, Path path, long size) {}

  /** Finds the files, or throws if an argument does not exist or two files would have one name. */
  public static FileArguments find(List<Path> arguments) throws IOException {
    return find(arguments, false);
  }

  /**
   * The same. {@code withDirectories}, it finds those too, and refuses any whose name cannot
   * travel.
   */
  public static FileArguments find(List<Path> arguments, boolean withDirectories)
      throws IOException {
    FileArguments sources =
        new FileArguments(
            new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (Path argument : arguments) {
      try {
        sources.add(argument, withDirectories);
      } catch (IOException e) {
        throw new IOException("cannot read " + DiskErrors.describe(argument, e), e);
      }
    }
    Map<String, File> byName = new TreeMap<>();
    for (File file : sources.files) {
      File other = byName.put(file.name, file);
      if (other != null && !other.path.equals(file.path)) {
        throw new IOException(
            "%s and %s would both arrive as %s".formatted(other.path, file.path, file.name));
      }
    }
    return new FileArguments(
        List.copyOf(byName.values()), sources.directories, sources.skipped, sources.refused);
  }

  public long bytes() {
    return files.stream().mapToLong(File::size).sum();
  }

  private void add(Path argument, boolean withDirectories) throws IOException {
    // A link that the user names is followed, and keeps its own name.
    Path real = argument.toRealPath();
    Path named = argument.toAbsolutePath().normalize();
    boolean bare = argument.endsWith(".") || argument.endsWith("..") || named.getParent() == null;
    Path base = bare ? named : requireNonNull(named.getParent());
    Files.walkFileTree(
        real,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes stat) {
            if (withDirectories && !(bare && directory.equals(real))) {
              Path shown = named.resolve(real.relativize(directory));
              String name = Utf8Paths.relativeName(base, shown);
              String refusal = refusal(name);
              if (refusal != null) {
                refused.add(line(shown, refusal));
              } else {
                directories.add(new File(requireNonNull(name), directory, 0));
              }
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes stat) {
            Path shown = named.resolve(real.relativize(file));
            String name = Utf8Paths.relativeName(base, shown);
            String refusal = refusal(name);
            if (!stat.isRegularFile()) {
              (file.equals(real) ? refused : skipped)
                  .add(
                      line(
                          shown,
                          stat.isSymbolicLink()
                              ? "it is a symbolic link"
                              : "it is a pipe, socket or device"));
            } else if (refusal != null) {
              refused.add(line(shown, refusal));
            } else {
              files.add(new File(requireNonNull(name), file, stat.size()));
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException error) {
            refused.add(DiskErrors.describe(file, error));
            return FileVisitResult.CONTINUE;
          }
        });
  }

  private static @Nullable String refusal(@Nullable String name) {
    if (name == null) {
      return "the name is not UTF-8";
    }
    return name.equals(PermissionLine.LIST_NAME)
        ? "the name is kept for the list of permissions"
        : FileNames.refusal(name);
  }

  private static String line(Path file, String reason) {
    return FileNames.printable(file.toString()) + ": " + reason;
  }
}
