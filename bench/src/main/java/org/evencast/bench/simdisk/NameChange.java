package org.evencast.bench.simdisk;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** One atomic change of names: an inode gains a name, loses one, or both in a rename. */
public final class NameChange {
  /** A name in a directory. */
  record Entry(Inode directory, Path name) {
    @Nullable Inode inode() {
      return directory.entries.get(name);
    }

    void set(@Nullable Inode inode) {
      Inode before =
          inode == null ? directory.entries.remove(name) : directory.entries.put(name, inode);
      if (before != null) {
        before.links--;
      }
      if (inode != null) {
        inode.links++;
        inode.parent = directory;
      }
    }
  }

  final long place;
  final Inode inode;
  final @Nullable Entry from;
  final @Nullable Entry to;
  private @Nullable Inode replaced;
  private boolean applied;

  NameChange(long place, Inode inode, @Nullable Entry from, @Nullable Entry to) {
    this.place = place;
    this.inode = inode;
    this.from = from;
    this.to = to;
  }

  public Inode inode() {
    return inode;
  }

  /** Whether a power cut has taken it back. */
  public boolean isUndone() {
    return !applied;
  }

  void apply() {
    if (from != null) {
      from.set(null);
    }
    if (to != null) {
      replaced = to.inode();
      to.set(inode);
    }
    applied = true;
  }

  void undo() {
    if (to != null) {
      to.set(replaced);
    }
    if (from != null) {
      from.set(inode);
    }
    applied = false;
  }
}
