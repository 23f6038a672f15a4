package org.evencast.cli.receive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.evencast.client.staging.StagingAreas;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.FileNames;
import org.evencast.common.files.PermissionLine;
import org.evencast.common.files.Utf8Paths;
import org.evencast.wire.StreamId;

/**
 * Carries out the lists of {@code send --preserve} below one directory. Thread-safe.
 *
 * <p>When a list arrives, its directories are made, and opened to their owner so that they can take
 * their files. When reception is over, the files get their permissions, and then the directories,
 * from the inside out. Until then it lets no other user write to a directory, and so plant a link.
 */
final class PermissionKeeper {
  private static final Set<PosixFilePermission> OWNER =
      PosixFilePermissions.fromString("rwx------");
  private static final Set<PosixFilePermission> OTHERS_WRITE =
      PosixFilePermissions.fromString("----w--w-");
  private static final int MOST_PROBLEMS = 1000;

  private interface Step {
    void take(PermissionLine line) throws IOException;
  }

  private final Path top;
  private final Path scratch;
  private final Map<StreamId, Path> lists = new LinkedHashMap<>();

  /** Only these get permissions: a list has no say over files that were there before. */
  private final Set<String> delivered = new HashSet<>();

  private final Set<String> problems = new LinkedHashSet<>();
  private long deliveredChars;
  private boolean tooManyFiles;

  PermissionKeeper(Path top, Path scratch) {
    this.top = top;
    this.scratch = scratch;
  }

  synchronized void delivered(String name) {
    if (delivered.size() >= PermissionLine.MOST_LINES
        || deliveredChars > PermissionLine.MOST_LIST_BYTES) {
      tooManyFiles = true;
    } else if (delivered.add(name)) {
      deliveredChars += name.length();
    }
  }

  /** Keeps a copy of a list that has arrived, and makes its directories. */
  synchronized void begin(StreamId stream, Path list) {
    Path copy = lists.getOrDefault(stream, scratch.resolve("permissions-" + lists.size()));
    try {
      if (Files.size(list) > PermissionLine.MOST_LIST_BYTES) {
        throw new IOException("the list of permissions is too long");
      }
      Files.copy(list, copy, StandardCopyOption.REPLACE_EXISTING);
    } catch (IOException e) {
      note(DiskErrors.describe(copy, e));
      return;
    }
    lists.put(stream, copy);
    forEachLine(
        copy,
        line -> {
          if (line.directory()) {
            open(line);
          }
        });
  }

  /** Sets the permissions, once no more files come. Returns a line for each thing that failed. */
  synchronized List<String> finish() {
    // In this order, a directory comes after all that is in it.
    Map<String, PermissionLine> directories = new TreeMap<>(Comparator.reverseOrder());
    for (Path list : lists.values()) {
      forEachLine(
          list,
          line -> {
            if (line.directory()) {
              directories.put(line.name(), line);
            } else if (delivered.contains(line.name())) {
              set(line);
            }
          });
    }
    directories.values().forEach(line -> attempt(line, this::set));
    if (tooManyFiles && !lists.isEmpty()) {
      note("the permissions of the last files, since there were too many");
    }
    return List.copyOf(problems);
  }

  private void open(PermissionLine line) throws IOException {
    Path directory = locate(line.name());
    Set<PosixFilePermission> meanwhile = EnumSet.copyOf(OWNER);
    if (Files.notExists(directory, NOFOLLOW_LINKS)) {
      meanwhile.addAll(line.permissions());
      meanwhile.removeAll(OTHERS_WRITE);
      Files.createDirectory(directory, PosixFilePermissions.asFileAttribute(meanwhile));
      return;
    }
    Set<PosixFilePermission> found = require(directory, true).permissions();
    if (!found.containsAll(OWNER)) {
      meanwhile.addAll(found);
      viewOf(directory).setPermissions(meanwhile);
    }
  }

  private void set(PermissionLine line) throws IOException {
    Path path = locate(line.name());
    // A directory of another user's cannot be changed, and may not have to be.
    if (!require(path, line.directory()).permissions().equals(line.permissions())) {
      viewOf(path).setPermissions(line.permissions());
    }
  }

  /** The path of a name from the wire, if that is allowed and no link lies on the way to it. */
  private Path locate(String name) throws IOException {
    String refusal = FileNames.refusal(name);
    if (refusal != null) {
      throw new IOException(refusal);
    }
    if (("/" + name).contains("/" + StagingAreas.PREFIX)) {
      throw new IOException("the name is kept for staging");
    }
    for (int slash = name.indexOf('/'); slash >= 0; slash = name.indexOf('/', slash + 1)) {
      require(Utf8Paths.resolve(top, name.substring(0, slash)), true);
    }
    return Utf8Paths.resolve(top, name);
  }

  private static PosixFileAttributes require(Path path, boolean directory) throws IOException {
    PosixFileAttributes found = viewOf(path).readAttributes();
    if (found.isSymbolicLink()) {
      throw new FileSystemException(
          path.toString(), null, "it is a symbolic link, which is not followed");
    }
    if (directory ? !found.isDirectory() : !found.isRegularFile()) {
      throw new FileAlreadyExistsException(path.toString());
    }
    return found;
  }

  private static PosixFileAttributeView viewOf(Path path) {
    return Files.getFileAttributeView(path, PosixFileAttributeView.class, NOFOLLOW_LINKS);
  }

  private void forEachLine(Path list, Step step) {
    try (BufferedReader in = Files.newBufferedReader(list, UTF_8)) {
      int count = 0;
      for (String text = in.readLine(); text != null; text = in.readLine()) {
        PermissionLine line = PermissionLine.parse(text);
        if (line == null || ++count > PermissionLine.MOST_LINES) {
          note("the rest of the list of permissions, which is malformed or too long");
          return;
        }
        attempt(line, step);
      }
    } catch (IOException e) {
      note("the rest of the list of permissions: " + DiskErrors.describe(list, e));
    }
  }

  private void attempt(PermissionLine line, Step step) {
    try {
      step.take(line);
    } catch (IOException e) {
      note(FileNames.printable(line.name()) + " (" + DiskErrors.describe(top, e) + ")");
    }
  }

  private void note(String problem) {
    problems.add(problems.size() < MOST_PROBLEMS ? problem : "more, which is not listed");
  }
}
