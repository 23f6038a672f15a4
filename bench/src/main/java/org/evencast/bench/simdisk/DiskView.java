package org.evencast.bench.simdisk;

import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.WatchService;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.nio.file.spi.FileSystemProvider;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.evencast.bench.simdisk.Volume.Trouble;
import org.evencast.common.files.Disk;
import org.evencast.common.files.Lease;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/** A disk as one program sees it. Every call passes here, and may be slow, fail or be its last. */
public final class DiskView extends FileSystem implements Disk {
  private static final long FLUSH_NS = 2_000_000;
  private static final long SLOW_CALL_NS = 30_000_000;
  private static final double FAILURE_RATE = 0.2;

  /** What a call asks of its volume. */
  enum Call {
    LOOK,
    READ,
    /** It changes something, and needs no more room. */
    CHANGE,
    GROW,
    FLUSH
  }

  private final List<Connection> connections = new ArrayList<>();
  private @Nullable SimDisk disk;
  private DiskUser user;

  public DiskView(SimDisk disk, DiskUser user) {
    this.disk = disk;
    this.user = user;
  }

  /** The program has ended. Its databases stay as they are, with their logs. */
  @Override
  public void close() {
    if (disk != null) {
      disk.databases.abandon(connections);
    }
    // A killed daemon leaves the path of its state in a static set, which must not hold a whole
    // history.
    connections.clear();
    disk = null;
    user = DiskUser.OUTSIDER;
  }

  public Inode inode(Path path) throws IOException {
    return lookUp(path, false);
  }

  SimDisk disk() {
    return Objects.requireNonNull(disk, "the program has ended");
  }

  DiskUser user() {
    return user;
  }

  Inode lookUp(Path path, boolean followLink) throws IOException {
    user.step(false);
    return disk().find(DiskPath.of(path).absolute(), followLink);
  }

  /**
   * Admits a change of names in the path's directory, and returns the path as the disk takes it.
   */
  Path admitChange(Path path, Call call) throws IOException {
    Path absolute = DiskPath.of(path).absolute();
    admit(call, disk().entry(absolute).directory().volume, path);
    return absolute;
  }

  void admit(Call call, Volume volume, Path path) throws IOException {
    user.step(call != Call.LOOK && call != Call.READ);
    long nowNs = user.nowNs();
    user.spend(volume.has(Trouble.SLOW, nowNs) ? SLOW_CALL_NS : call == Call.FLUSH ? FLUSH_NS : 0);
    if (call == Call.GROW && volume.has(Trouble.FULL, nowNs)) {
      throw new FileSystemException(path.toString(), null, "No space left on device");
    }
    if ((call == Call.GROW || call == Call.CHANGE) && volume.has(Trouble.READ_ONLY, nowNs)) {
      throw new FileSystemException(path.toString(), null, "Read-only file system");
    }
    boolean mayFail =
        (call != Call.LOOK && volume.has(Trouble.FAILING, nowNs))
            || (call == Call.FLUSH && volume.has(Trouble.LOSING_WRITES, nowNs));
    if (mayFail && user.happens(FAILURE_RATE)) {
      throw new FileSystemException(path.toString(), null, "Input/output error");
    }
  }

  void flush(Inode inode, Path path) throws IOException {
    if (user.skipsFlush()) {
      return;
    }
    try {
      admit(Call.FLUSH, inode.volume, path);
    } catch (IOException e) {
      inode.content.failFlush();
      throw e;
    }
    inode.volume.flush(inode);
    user.step(true);
  }

  @Override
  public boolean isLocal(Path directory) {
    return true;
  }

  @Override
  public boolean flushFilesystem(Path directory) {
    try {
      Volume volume = lookUp(directory, true).volume;
      admit(Call.FLUSH, volume, directory);
      if (!user.skipsFlush()) {
        volume.flushAll();
      }
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  @Override
  public void startWriteBack(Path file, long offset, long length) {}

  @Override
  public Lease lease(Path file) {
    try {
      return inode(file).writers > 0 ? Lease.WRITER : Lease.NO_WRITER;
    } catch (IOException e) {
      return Lease.UNKNOWN;
    }
  }

  /** Leaves every read to the caller's ordinary way. */
  @Override
  public boolean readLeased(Path file, byte[] target, int offset, int size) {
    return false;
  }

  @Override
  public void revalidate(Path file) {}

  @Override
  public @Nullable Instant birthTime(Path path) {
    try {
      return inode(path).born;
    } catch (IOException e) {
      return null;
    }
  }

  @Override
  public boolean removeEmptyDirectory(Path directory) {
    try {
      return inode(directory).isDirectory() && Files.deleteIfExists(directory);
    } catch (IOException e) {
      return false;
    }
  }

  @Override
  public boolean renameUnlessTaken(Path from, Path to) {
    try {
      Path source = admitChange(from, Call.CHANGE);
      Path target = DiskPath.of(to).absolute();
      if (disk().entry(target).inode() != null) {
        return false;
      }
      disk().rename(source, target);
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  @Override
  public Path databaseFile(Path file) {
    try {
      NameChange.Entry entry = disk().entry(DiskPath.of(file).absolute());
      return disk().databases.fileOf(entry.directory(), entry.name());
    } catch (IOException noDirectory) {
      return disk().databases.absentFile();
    }
  }

  @Override
  public Connection connect(Path databaseFile, String uriQuery, SQLiteConfig config)
      throws SQLException {
    user.step(false);
    Connection connection = disk().databases.connect(this, databaseFile, uriQuery, config);
    connections.add(connection);
    return connection;
  }

  @Override
  public FileSystemProvider provider() {
    return DiskProvider.INSTANCE;
  }

  @Override
  public Path getPath(String first, String... more) {
    return new DiskPath(this, Path.of(first, more));
  }

  @Override
  public PathMatcher getPathMatcher(String pattern) {
    PathMatcher matcher = FileSystems.getDefault().getPathMatcher(pattern);
    return path -> matcher.matches(DiskPath.textOf(path));
  }

  @Override
  public boolean isOpen() {
    return disk != null;
  }

  @Override
  public boolean isReadOnly() {
    return false;
  }

  @Override
  public String getSeparator() {
    return "/";
  }

  @Override
  public Iterable<Path> getRootDirectories() {
    return List.of(getPath("/"));
  }

  @Override
  public Set<String> supportedFileAttributeViews() {
    return Set.of("basic", "unix");
  }

  @Override
  public Iterable<FileStore> getFileStores() {
    throw new UnsupportedOperationException();
  }

  @Override
  public UserPrincipalLookupService getUserPrincipalLookupService() {
    throw new UnsupportedOperationException();
  }

  @Override
  public WatchService newWatchService() {
    throw new UnsupportedOperationException();
  }
}
