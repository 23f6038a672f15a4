package org.evencast.bench.simdisk;

import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A file, directory or symbolic link, whatever names it has. */
public final class Inode {
  /** The types, with their bits in a mode: see inode(7). */
  enum Kind {
    FILE(0x8000),
    DIRECTORY(0x4000),
    LINK(0xa000);

    final int bits;

    Kind(int bits) {
      this.bits = bits;
    }
  }

  final long number;
  final Kind kind;
  final Volume volume;
  final Instant born;
  final FileContent content = new FileContent();

  /** A directory's names. They are the JDK's own paths, which hold exact bytes in any locale. */
  final SortedMap<Path, Inode> entries = new TreeMap<>();

  /** The directory that it was last put into. */
  @Nullable Inode parent;

  @Nullable Path linkTarget;

  /** What is mounted on this directory. */
  @Nullable Volume covering;

  /** A flush of this directory has covered its changes before this place in the journal. */
  long flushedUpTo;

  Instant modified;
  Instant changed;
  int permissions = 0x1ed;
  int links;
  int writers;
  long writes;

  Inode(long number, Kind kind, Volume volume, Instant now) {
    this.number = number;
    this.kind = kind;
    this.volume = volume;
    born = now;
    modified = now;
    changed = now;
  }

  public byte[] bytes() {
    return content.bytes();
  }

  /** How often it has been written to. */
  public long writes() {
    return writes;
  }

  /** Whether a power cut would leave its bytes as they are. */
  public boolean isFlushed() {
    return content.isSafe();
  }

  /** Whether the disk has failed to write some of it. */
  public boolean hasLostWrites() {
    return content.lostWrites;
  }

  public boolean hasName() {
    return links > 0;
  }

  boolean isDirectory() {
    return kind == Kind.DIRECTORY;
  }

  void touch(Instant now) {
    modified = now;
    changed = now;
  }

  public FileTime modified() {
    return FileTime.from(modified);
  }
}
