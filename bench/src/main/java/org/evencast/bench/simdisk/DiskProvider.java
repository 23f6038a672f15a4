package org.evencast.bench.simdisk;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessMode;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NotDirectoryException;
import java.nio.file.NotLinkException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.attribute.FileTime;
import java.nio.file.spi.FileSystemProvider;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.evencast.bench.simdisk.DiskView.Call;
import org.jspecify.annotations.Nullable;

/** Turns the calls of {@link Files} into those of a simulated disk. */
final class DiskProvider extends FileSystemProvider {
  static final DiskProvider INSTANCE = new DiskProvider();

  @Override
  public FileChannel newFileChannel(
      Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
      throws IOException {
    DiskView view = viewOf(path);
    if (options.contains(CREATE_NEW)
        || (options.contains(CREATE) && !Files.exists(path, NOFOLLOW_LINKS))) {
      view.disk().create(view.admitChange(path, Call.GROW), Inode.Kind.FILE);
    }
    Inode inode = view.lookUp(path, !options.contains(NOFOLLOW_LINKS));
    if (inode.isDirectory() && options.contains(WRITE)) {
      throw new FileSystemException(path.toString(), null, "Is a directory");
    }
    FileChannel file = new OpenFile(DiskPath.of(path), inode, options);
    return options.contains(TRUNCATE_EXISTING) && file.size() > 0 ? file.truncate(0) : file;
  }

  @Override
  public SeekableByteChannel newByteChannel(
      Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
      throws IOException {
    return newFileChannel(path, options);
  }

  @Override
  public DirectoryStream<Path> newDirectoryStream(
      Path directory, DirectoryStream.Filter<? super Path> filter) throws IOException {
    Inode inode = viewOf(directory).lookUp(directory, true);
    if (!inode.isDirectory()) {
      throw new NotDirectoryException(directory.toString());
    }
    viewOf(directory).admit(Call.READ, inode.volume, directory);
    List<Path> listed = new ArrayList<>();
    for (Path name : List.copyOf(inode.entries.keySet())) {
      if (filter.accept(directory.resolve(name))) {
        listed.add(directory.resolve(name));
      }
    }
    return new DirectoryStream<>() {
      @Override
      public Iterator<Path> iterator() {
        return listed.iterator();
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void createDirectory(Path directory, FileAttribute<?>... attributes) throws IOException {
    // Linux says that a name is taken before it says that the disk is full or read-only.
    if (Files.exists(directory, NOFOLLOW_LINKS)) {
      throw new FileAlreadyExistsException(directory.toString());
    }
    DiskView view = viewOf(directory);
    view.disk().create(view.admitChange(directory, Call.GROW), Inode.Kind.DIRECTORY);
  }

  @Override
  public void createSymbolicLink(Path link, Path target, FileAttribute<?>... attributes)
      throws IOException {
    DiskView view = viewOf(link);
    view.disk().create(view.admitChange(link, Call.GROW), Inode.Kind.LINK).linkTarget =
        DiskPath.textOf(target);
  }

  @Override
  public Path readSymbolicLink(Path link) throws IOException {
    Path target = viewOf(link).inode(link).linkTarget;
    if (target == null) {
      throw new NotLinkException(link.toString());
    }
    return new DiskPath(viewOf(link), target);
  }

  @Override
  public void createLink(Path link, Path existing) throws IOException {
    DiskView view = viewOf(link);
    view.disk().link(view.admitChange(link, Call.CHANGE), view.inode(existing));
  }

  @Override
  public void delete(Path path) throws IOException {
    DiskView view = viewOf(path);
    view.inode(path);
    view.disk().unlink(view.admitChange(path, Call.CHANGE));
  }

  @Override
  public void copy(Path source, Path target, CopyOption... options) throws IOException {
    Files.deleteIfExists(target);
    Files.write(target, Files.readAllBytes(source));
  }

  /** Evencast moves files only with {@code ATOMIC_MOVE}. */
  @Override
  public void move(Path source, Path target, CopyOption... options) throws IOException {
    DiskView view = viewOf(source);
    boolean there = Files.exists(source, NOFOLLOW_LINKS);
    view.disk()
        .rename(
            view.admitChange(source, there ? Call.CHANGE : Call.LOOK),
            DiskPath.of(target).absolute());
  }

  @Override
  public boolean isSameFile(Path one, Path other) throws IOException {
    return viewOf(one).lookUp(one, true).equals(viewOf(other).lookUp(other, true));
  }

  @Override
  public boolean isHidden(Path path) {
    return false;
  }

  @Override
  public FileStore getFileStore(Path path) throws IOException {
    return new VolumeSpace(viewOf(path), viewOf(path).lookUp(path, true).volume);
  }

  @Override
  public void checkAccess(Path path, AccessMode... modes) throws IOException {
    DiskView view = viewOf(path);
    Volume volume = view.lookUp(path, true).volume;
    if (List.of(modes).contains(AccessMode.WRITE)
        && volume.has(Volume.Trouble.READ_ONLY, view.user().nowNs())) {
      throw new FileSystemException(path.toString(), null, "Read-only file system");
    }
  }

  @Override
  public <V extends FileAttributeView> @Nullable V getFileAttributeView(
      Path path, Class<V> type, LinkOption... options) {
    return type == BasicFileAttributeView.class ? type.cast(new Times(path)) : null;
  }

  @Override
  public <A extends BasicFileAttributes> A readAttributes(
      Path path, Class<A> type, LinkOption... options) throws IOException {
    return type.cast(new Stat(viewOf(path).lookUp(path, options.length == 0)));
  }

  @Override
  public Map<String, Object> readAttributes(Path path, String names, LinkOption... options)
      throws IOException {
    return new Stat(viewOf(path).lookUp(path, options.length == 0)).unix();
  }

  /** Only "unix:mode" is ever set. */
  @Override
  public void setAttribute(Path path, String name, Object mode, LinkOption... options)
      throws IOException {
    changeable(path).permissions = (int) mode;
  }

  @Override
  public String getScheme() {
    return "simulated";
  }

  @Override
  public FileSystem newFileSystem(URI uri, Map<String, ?> settings) {
    throw new UnsupportedOperationException();
  }

  @Override
  public FileSystem getFileSystem(URI uri) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Path getPath(URI uri) {
    throw new UnsupportedOperationException();
  }

  private static DiskView viewOf(Path path) {
    return DiskPath.of(path).view();
  }

  private static Inode changeable(Path path) throws IOException {
    Inode inode = viewOf(path).lookUp(path, true);
    viewOf(path).admit(Call.CHANGE, inode.volume, path);
    inode.changed = viewOf(path).disk().clock.instant();
    return inode;
  }

  private record Times(Path path) implements BasicFileAttributeView {
    @Override
    public String name() {
      return "basic";
    }

    @Override
    public BasicFileAttributes readAttributes() throws IOException {
      return Files.readAttributes(path, BasicFileAttributes.class);
    }

    @Override
    public void setTimes(FileTime modified, @Nullable FileTime accessed, @Nullable FileTime created)
        throws IOException {
      changeable(path).modified = modified.toInstant();
    }
  }
}
