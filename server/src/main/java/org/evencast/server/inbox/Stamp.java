package org.evencast.server.inbox;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Map;

/** What a name stands for at one moment. Any change to the file gives a different stamp. */
record Stamp(Kind kind, long inode, long size, Instant modified, Instant changed) {
  private static final boolean UNIX =
      FileSystems.getDefault().supportedFileAttributeViews().contains("unix");

  enum Kind {
    FILE,
    DIRECTORY,
    LINK,
    SPECIAL
  }

  /** Does not follow a final symbolic link. */
  static Stamp of(Path path) throws IOException {
    if (!UNIX) {
      return portable(Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS));
    }
    Map<String, Object> stat =
        Files.readAttributes(path, "unix:mode,ino,size,lastModifiedTime,ctime", NOFOLLOW_LINKS);
    // The type is in the mode's top four bits: see inode(7).
    Kind kind =
        switch ((int) requireNonNull(stat.get("mode")) & 0xf000) {
          case 0x8000 -> Kind.FILE;
          case 0x4000 -> Kind.DIRECTORY;
          case 0xa000 -> Kind.LINK;
          default -> Kind.SPECIAL;
        };
    return new Stamp(
        kind,
        (long) requireNonNull(stat.get("ino")),
        (long) requireNonNull(stat.get("size")),
        ((FileTime) requireNonNull(stat.get("lastModifiedTime"))).toInstant(),
        ((FileTime) requireNonNull(stat.get("ctime"))).toInstant());
  }

  private static Stamp portable(BasicFileAttributes stat) {
    Kind other = stat.isSymbolicLink() ? Kind.LINK : Kind.SPECIAL;
    Kind kind = stat.isRegularFile() ? Kind.FILE : stat.isDirectory() ? Kind.DIRECTORY : other;
    Instant modified = stat.lastModifiedTime().toInstant();
    return new Stamp(kind, stat.creationTime().toMillis(), stat.size(), modified, modified);
  }
}
