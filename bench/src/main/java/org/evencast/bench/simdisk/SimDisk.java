package org.evencast.bench.simdisk;

import java.io.IOException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.random.RandomGenerator;
import org.evencast.bench.simdisk.NameChange.Entry;
import org.jspecify.annotations.Nullable;

/**
 * One machine's tree of files, on one or more volumes. Programs reach it through a {@link
 * DiskView}.
 */
public final class SimDisk {
  private static final Path ROOT = Path.of("/");

  final InstantSource clock;
  final SqliteFiles databases;

  private final List<Volume> volumes = new ArrayList<>();
  private final Volume first;
  private BiConsumer<Path, NameChange> onNewName = (path, change) -> {};
  private long inodes;

  /** SQLite's files go into {@code scratch}, which is a real directory. */
  public SimDisk(InstantSource clock, Path scratch) {
    this.clock = clock;
    databases = new SqliteFiles(scratch);
    first = newVolume();
  }

  public Volume newVolume() {
    Volume volume = new Volume(++inodes, clock.instant());
    volumes.add(volume);
    return volume;
  }

  public List<Volume> volumes() {
    return List.copyOf(volumes);
  }

  /** Mounts a volume on a directory or, with null, uncovers that again. */
  public void mount(String directory, @Nullable Volume volume) throws IOException {
    Objects.requireNonNull(entry(Path.of(directory)).inode()).covering = volume;
  }

  /** Tells of each file at the moment at which it gets a name. */
  public void onNewName(BiConsumer<Path, NameChange> listener) {
    onNewName = listener;
  }

  public void flushAll() {
    volumes.forEach(Volume::flushAll);
  }

  /** Call it once no program has a database open. */
  public void cutPower(RandomGenerator random) {
    double survival = List.of(0.0, 0.0, 0.1, 0.5, 0.9).get(random.nextInt(5));
    volumes.forEach(volume -> volume.cutPower(random, survival));
    databases.cutPower(random);
  }

  /** Removes every database. Call it once no program has one open. */
  public void loseDatabases() throws IOException {
    databases.removeAll();
  }

  /** Takes every name from a file, for good. */
  public void erase(Inode file) {
    volumes.forEach(volume -> erase(file, volume.root));
  }

  /** The inode that an absolute path leads to. */
  public Inode find(Path path, boolean followLink) throws IOException {
    if (path.equals(ROOT)) {
      return first.root;
    }
    Inode inode = entry(path).inode();
    if (inode == null) {
      throw new NoSuchFileException(path.toString());
    }
    if (inode.covering != null) {
      return inode.covering.root;
    }
    return followLink && inode.linkTarget != null
        ? find(path.resolveSibling(inode.linkTarget).normalize(), true)
        : inode;
  }

  /** The place of a name, which need not be taken. */
  Entry entry(Path path) throws IOException {
    Inode directory = find(Objects.requireNonNullElse(path.getParent(), ROOT), true);
    if (!directory.isDirectory()) {
      throw new FileSystemException(path.toString(), null, "Not a directory");
    }
    return new Entry(directory, Objects.requireNonNullElse(path.getFileName(), ROOT));
  }

  Inode create(Path path, Inode.Kind kind) throws IOException {
    Inode inode = new Inode(++inodes, kind, entry(path).directory().volume, clock.instant());
    link(path, inode);
    return inode;
  }

  void link(Path path, Inode inode) throws IOException {
    Entry to = entry(path);
    if (to.inode() != null || path.equals(ROOT)) {
      throw new FileAlreadyExistsException(path.toString());
    }
    if (!inode.volume.equals(to.directory().volume)) {
      throw new FileSystemException(path.toString(), null, "Invalid cross-device link");
    }
    change(inode, null, to, path);
  }

  void unlink(Path path) throws IOException {
    Inode inode = find(path, false);
    if (inode.equals(inode.volume.root)) {
      throw new FileSystemException(path.toString(), null, "Device or resource busy");
    }
    if (!inode.entries.isEmpty()) {
      throw new DirectoryNotEmptyException(path.toString());
    }
    change(inode, entry(path), null, path);
  }

  /** As rename(2), which looks at the mounts before it looks for the file. */
  void rename(Path source, Path target) throws IOException {
    Entry from = entry(source);
    Entry to = entry(target);
    if (!from.directory().volume.equals(to.directory().volume)) {
      throw new AtomicMoveNotSupportedException(
          source.toString(), target.toString(), "Invalid cross-device link");
    }
    Inode inode = find(source, false);
    Inode old = to.inode();
    if (old != null && (old.isDirectory() != inode.isDirectory() || !old.entries.isEmpty())) {
      String reason =
          !old.isDirectory()
              ? "Not a directory"
              : inode.isDirectory() ? "Directory not empty" : "Is a directory";
      throw new FileSystemException(source.toString(), target.toString(), reason);
    }
    if (!inode.equals(old)) {
      change(inode, from, to, target);
    }
  }

  private void change(Inode inode, @Nullable Entry from, @Nullable Entry to, Path path) {
    NameChange change = inode.volume.change(inode, from, to);
    Instant now = clock.instant();
    inode.changed = now;
    if (from != null) {
      from.directory().touch(now);
    }
    if (to != null) {
      to.directory().touch(now);
      if (inode.kind == Inode.Kind.FILE) {
        onNewName.accept(path, change);
      }
    }
  }

  private static void erase(Inode file, Inode directory) {
    directory.entries.values().removeIf(file::equals);
    directory.entries.values().forEach(entry -> erase(file, entry));
  }
}
