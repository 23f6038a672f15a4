package org.evencast.cli.demo;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import org.evencast.common.files.FileNames;
import org.evencast.common.files.Utf8Paths;
import org.evencast.probe.workload.GeneratedContent;
import org.evencast.probe.workload.StandardWorkload;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.wire.Sha256;
import org.jspecify.annotations.Nullable;

/**
 * The files of a demo.
 *
 * @param source where they are copied from; null if they are generated
 * @param skipped how many entries of the source an inbox would not take
 */
public record DemoFiles(List<WorkloadFile> files, @Nullable Path source, int skipped) {
  private static final int GENERATED_FILES = 3 * StandardWorkload.DECK;

  /** The list is kept in memory. */
  private static final int MAX_FILES = 200_000;

  public static DemoFiles generated() {
    return new DemoFiles(StandardWorkload.first(GENERATED_FILES, 1), null, 0);
  }

  public static DemoFiles copiesOf(Path directory) throws IOException {
    Finder finder = new Finder(directory.toRealPath());
    Files.walkFileTree(finder.root, finder);
    if (finder.files.isEmpty()) {
      throw new IOException(directory + " holds no file that an inbox would take");
    }
    return new DemoFiles(finder.files, finder.root, finder.skipped);
  }

  long bytes() {
    return files.stream().mapToLong(WorkloadFile::size).sum();
  }

  /** Writes one of the files to a new path. */
  void write(WorkloadFile file, Path target) throws IOException {
    if (source == null) {
      GeneratedContent.write(file, target);
    } else {
      try (InputStream in = Files.newInputStream(Utf8Paths.resolve(source, file.name()))) {
        Files.copy(in, target);
      }
    }
  }

  static Sha256 hash(Path file) throws IOException {
    MessageDigest digest = Sha256.newDigest();
    try (InputStream in = new DigestInputStream(Files.newInputStream(file), digest)) {
      in.transferTo(OutputStream.nullOutputStream());
    }
    return Sha256.of(digest.digest());
  }

  private static final class Finder extends SimpleFileVisitor<Path> {
    final Path root;
    final List<WorkloadFile> files = new ArrayList<>();
    int skipped;

    Finder(Path root) {
      this.root = root;
    }

    @Override
    public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
      if (!directory.equals(root) && isLeftAlone(directory)) {
        skipped++;
        return FileVisitResult.SKIP_SUBTREE;
      }
      return FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
      String name = Utf8Paths.relativeName(root, file);
      if (name == null
          || FileNames.refusal(name) != null
          || isLeftAlone(file)
          || !attributes.isRegularFile()
          || !Files.isReadable(file)) {
        skipped++;
      } else if (files.size() == MAX_FILES) {
        throw new IOException(root + " holds more than the demo's " + MAX_FILES + " files");
      } else {
        files.add(new WorkloadFile(name, attributes.size()));
      }
      return FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFileFailed(Path file, IOException error) {
      skipped++;
      return FileVisitResult.CONTINUE;
    }

    private static boolean isLeftAlone(Path path) {
      return FileNames.isLeftAlone(String.valueOf(path.getFileName()));
    }
  }
}
