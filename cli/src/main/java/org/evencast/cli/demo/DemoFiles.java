package org.evencast.cli.demo;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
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
    Path root = directory.toRealPath();
    List<WorkloadFile> files = new ArrayList<>();
    int skipped = find(root, root, files);
    if (files.isEmpty()) {
      throw new IOException(directory + " holds no file that an inbox would take");
    }
    return new DemoFiles(files, root, skipped);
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

  /** Adds the files that an inbox would take, and returns how many entries it has left out. */
  private static int find(Path root, Path directory, List<WorkloadFile> files) throws IOException {
    int skipped = 0;
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
      for (Path entry : entries) {
        String name = Utf8Paths.relativeName(root, entry);
        if (name == null
            || FileNames.refusal(name) != null
            || FileNames.isLeftAlone(name)
            || !Files.isReadable(entry)) {
          skipped++;
        } else if (Files.isDirectory(entry, NOFOLLOW_LINKS)) {
          skipped += find(root, entry, files);
        } else if (!Files.isRegularFile(entry, NOFOLLOW_LINKS)) {
          skipped++;
        } else if (files.size() == MAX_FILES) {
          throw new IOException(root + " holds more than the demo's " + MAX_FILES + " files");
        } else {
          files.add(new WorkloadFile(name, Files.size(entry)));
        }
      }
    }
    return skipped;
  }
}
