package org.evencast.bench.simdisk;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A directory with all that is in it, at one instant, as a snapshot of its disk would have it. */
public final class Backup {
  /** A directory has neither content nor target. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Item(
      Path path, byte @Nullable [] content, @Nullable Path target, FileTime modified) {}

  private final DiskView view;
  private final Path top;
  private final List<Item> items = new ArrayList<>();
  private final Map<Path, byte[]> databases;

  public Backup(Path top) throws IOException {
    this.top = top;
    view = DiskPath.of(top).view();
    databases = view.disk().databases.copyFrom(view.inode(top));
    for (Path path : tree()) {
      Inode inode = view.inode(path);
      items.add(
          new Item(
              path,
              inode.kind == Inode.Kind.FILE ? inode.bytes() : null,
              inode.linkTarget,
              FileTime.from(inode.modified)));
    }
  }

  /** Puts it in the place of what is there now. */
  public void restore() throws IOException {
    List<Path> present = tree();
    for (int i = present.size() - 1; i >= 0; i--) {
      Files.delete(present.get(i));
    }
    for (Item item : items) {
      if (item.target != null) {
        Files.createSymbolicLink(item.path, item.target);
      } else if (item.content != null) {
        Files.setLastModifiedTime(Files.write(item.path, item.content), item.modified);
      } else {
        Files.createDirectory(item.path);
      }
    }
    view.disk().databases.copyInto(view.inode(top), databases);
    view.disk().flushAll();
  }

  private List<Path> tree() throws IOException {
    try (Stream<Path> paths = Files.walk(top)) {
      return paths.toList();
    }
  }
}
