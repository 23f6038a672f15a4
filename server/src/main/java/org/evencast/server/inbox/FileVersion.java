package org.evencast.server.inbox;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;

/**
 * What a name stands for at one moment. Any change to the file gives a different version.
 *
 * @param changed the kernel's own time of the last change, which no program can set back
 * @param linked whether the file has other names too
 * @param marked whether it has the {@link CompleteMark}
 */
public record FileVersion(
    Kind kind,
    long inode,
    long size,
    Instant modified,
    Instant changed,
    boolean linked,
    boolean marked) {
  /** The kernel stamps files by a clock that lags by up to one tick. */
  private static final Duration TICK = Duration.ofMillis(10);

  /** Longer than any wait, and short enough to count in nanoseconds. */
  private static final Duration OLD = Duration.ofDays(3650);

  /** What sort of thing it is. */
  public enum Kind {
    FILE,
    DIRECTORY,
    LINK,
    SPECIAL
  }

  /** Does not follow a final symbolic link. */
  public static FileVersion of(Path path) throws IOException {
    if (!path.getFileSystem().supportedFileAttributeViews().contains("unix")) {
      return portable(Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS));
    }
    Map<String, Object> stat =
        Files.readAttributes(
            path, "unix:mode,ino,nlink,size,lastModifiedTime,ctime", NOFOLLOW_LINKS);
    int mode = (int) requireNonNull(stat.get("mode"));
    // The type is in the mode's top four bits: see inode(7).
    Kind kind =
        switch (mode & 0xf000) {
          case 0x8000 -> Kind.FILE;
          case 0x4000 -> Kind.DIRECTORY;
          case 0xa000 -> Kind.LINK;
          default -> Kind.SPECIAL;
        };
    return new FileVersion(
        kind,
        (long) requireNonNull(stat.get("ino")),
        (long) requireNonNull(stat.get("size")),
        ((FileTime) requireNonNull(stat.get("lastModifiedTime"))).toInstant(),
        ((FileTime) requireNonNull(stat.get("ctime"))).toInstant(),
        kind == Kind.FILE && (int) requireNonNull(stat.get("nlink")) > 1,
        CompleteMark.isIn(mode));
  }

  /** How long it has been unchanged at least, by the wall clock; 0 if its time lies ahead. */
  long ageNs(Instant now) {
    // Some filesystems keep whole seconds.
    boolean wholeSeconds = changed.equals(changed.truncatedTo(ChronoUnit.SECONDS));
    Instant latest = changed.plus(wholeSeconds ? Duration.ofSeconds(1) : TICK);
    Duration age = Duration.between(latest, now);
    return age.isNegative() ? 0 : age.compareTo(OLD) > 0 ? OLD.toNanos() : age.toNanos();
  }

  /** Whether nothing has happened since, but for other names of the file coming and going. */
  public boolean hasRestedSince(FileVersion earlier) {
    return inode == earlier.inode
        && size == earlier.size
        && modified.equals(earlier.modified)
        && (changed.equals(earlier.changed) || linked || earlier.linked);
  }

  private static FileVersion portable(BasicFileAttributes stat) {
    Kind other = stat.isSymbolicLink() ? Kind.LINK : Kind.SPECIAL;
    Kind kind = stat.isRegularFile() ? Kind.FILE : stat.isDirectory() ? Kind.DIRECTORY : other;
    Instant modified = stat.lastModifiedTime().toInstant();
    return new FileVersion(
        kind, stat.creationTime().toMillis(), stat.size(), modified, modified, false, false);
  }
}
