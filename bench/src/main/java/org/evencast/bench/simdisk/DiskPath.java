package org.evencast.bench.simdisk;

import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import org.jspecify.annotations.Nullable;

/** A path on a simulated disk. The JDK's own path does all the spelling. */
record DiskPath(DiskView view, Path text) implements Path {
  static DiskPath of(Path path) {
    return (DiskPath) path;
  }

  /**
   * What {@link SimDisk} takes. There are no links to directories, so ".." is a matter of spelling.
   */
  Path absolute() {
    return Path.of("/").resolve(text).normalize();
  }

  @Override
  public FileSystem getFileSystem() {
    return view;
  }

  @Override
  public boolean isAbsolute() {
    return text.isAbsolute();
  }

  @Override
  public @Nullable Path getRoot() {
    return text.getRoot() == null ? null : wrap(text.getRoot());
  }

  @Override
  public @Nullable Path getFileName() {
    return text.getFileName() == null ? null : wrap(text.getFileName());
  }

  @Override
  public @Nullable Path getParent() {
    return text.getParent() == null ? null : wrap(text.getParent());
  }

  @Override
  public int getNameCount() {
    return text.getNameCount();
  }

  @Override
  public Path getName(int index) {
    return wrap(text.getName(index));
  }

  @Override
  public Path subpath(int begin, int end) {
    return wrap(text.subpath(begin, end));
  }

  @Override
  public boolean startsWith(Path other) {
    return text.startsWith(textOf(other));
  }

  @Override
  public boolean endsWith(Path other) {
    return text.endsWith(textOf(other));
  }

  @Override
  public Path normalize() {
    return wrap(text.normalize());
  }

  @Override
  public Path resolve(Path other) {
    return wrap(text.resolve(textOf(other)));
  }

  @Override
  public Path relativize(Path other) {
    return wrap(text.relativize(textOf(other)));
  }

  @Override
  public URI toUri() {
    return absolute().toUri();
  }

  @Override
  public Path toAbsolutePath() {
    return wrap(Path.of("/").resolve(text));
  }

  @Override
  public Path toRealPath(LinkOption... options) throws IOException {
    view.lookUp(this, true);
    return wrap(absolute());
  }

  @Override
  public WatchKey register(
      WatchService watcher, WatchEvent.Kind<?>[] events, WatchEvent.Modifier... modifiers) {
    throw new UnsupportedOperationException();
  }

  @Override
  public int compareTo(Path other) {
    return text.compareTo(textOf(other));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DiskPath path && view.equals(path.view) && text.equals(path.text);
  }

  /** The same in each run, so that the order of a hash table is too. */
  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text.toString();
  }

  static Path textOf(Path path) {
    return path instanceof DiskPath simulated ? simulated.text : path;
  }

  private Path wrap(Path other) {
    return new DiskPath(view, other);
  }
}
