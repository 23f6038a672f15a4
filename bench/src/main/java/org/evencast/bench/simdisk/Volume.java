package org.evencast.bench.simdisk;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One filesystem, and what a power cut does to it. It promises less than ext4 does:
 *
 * <ul>
 *   <li>A flush of a file saves its bytes and not its name. A flush of a directory saves the
 *       changes in it, and not its own name.
 *   <li>Any other change may survive or not, whatever its order, but for those of one name or
 *       inode.
 *   <li>A rename is atomic, and never takes a file into a directory that cannot be reached.
 * </ul>
 */
public final class Volume {
  /** What may be wrong with a volume for a while. */
  public enum Trouble {
    FULL,
    READ_ONLY,
    /** One call in five fails. */
    FAILING,
    /** One flush in five fails, which is how a program learns of a failed write-back. */
    LOSING_WRITES,
    SLOW
  }

  private record Spell(Trouble trouble, long untilNs) {}

  final long device;
  final Inode root;

  /** Since the last power cut. */
  private final List<NameChange> journal = new ArrayList<>();

  private final Set<Inode> written = new LinkedHashSet<>();
  private long places;
  private long flushedUpTo;
  private @Nullable Spell spell;

  Volume(long device, Instant now) {
    this.device = device;
    root = new Inode(device, Inode.Kind.DIRECTORY, this, now);
  }

  public void trouble(Trouble trouble, long untilNs) {
    spell = new Spell(trouble, untilNs);
  }

  boolean has(Trouble trouble, long nowNs) {
    return spell != null && spell.trouble == trouble && nowNs < spell.untilNs;
  }

  NameChange change(Inode inode, NameChange.@Nullable Entry from, NameChange.@Nullable Entry to) {
    NameChange change = new NameChange(places++, inode, from, to);
    change.apply();
    journal.add(change);
    return change;
  }

  void noteWritten(Inode file) {
    written.add(file);
  }

  void flush(Inode inode) {
    inode.flushedUpTo = places;
    inode.content.flush();
  }

  void flushAll() {
    written.forEach(file -> file.content.flush());
    flushedUpTo = places;
  }

  /** Each unflushed change and sector survives with the given probability. */
  void cutPower(RandomGenerator random, double survival) {
    Deque<NameChange> survivors = chooseSurvivors(random, survival);
    for (int i = journal.size() - 1; i >= 0; i--) {
      journal.get(i).undo();
    }
    survivors.stream().filter(this::canRedo).forEachOrdered(NameChange::apply);
    journal.clear();
    written.forEach(file -> file.content.cutPower(random, survival));
    written.clear();
  }

  /** Goes backwards, so that each survivor can name the earlier changes that it rests on. */
  private Deque<NameChange> chooseSurvivors(RandomGenerator random, double survival) {
    Deque<NameChange> survivors = new ArrayDeque<>();
    Set<Inode> inodes = new HashSet<>();
    Set<NameChange.Entry> entries = new HashSet<>();
    Set<Inode> removed = new HashSet<>();
    for (int i = journal.size() - 1; i >= 0; i--) {
      NameChange change = journal.get(i);
      NameChange.Entry from = change.from;
      NameChange.Entry to = change.to;
      boolean needed =
          change.place < flushedUpTo
              || random.nextDouble() < survival
              || inodes.contains(change.inode)
              || entries.contains(from)
              || entries.contains(to)
              || (from != null
                  && (change.place < from.directory().flushedUpTo
                      || removed.contains(from.directory())));
      if (needed || (to != null && change.place < to.directory().flushedUpTo)) {
        survivors.addFirst(change);
        inodes.add(change.inode);
        Stream.of(from, to).filter(Objects::nonNull).forEach(entries::add);
        if (to == null) {
          removed.add(change.inode);
        } else if (needed && from != null && !from.directory().equals(to.directory())) {
          for (Inode above = to.directory(); above != null; above = above.parent) {
            inodes.add(above);
          }
        }
      }
    }
    return survivors;
  }

  private boolean canRedo(NameChange change) {
    NameChange.Entry from = change.from;
    NameChange.Entry to = change.to;
    return from == null
        || (change.inode.equals(from.inode())
            && (to == null
                || to.directory().equals(from.directory())
                || isReachable(to.directory())));
  }

  private boolean isReachable(@Nullable Inode directory) {
    return directory != null
        && (directory.equals(root) || (directory.hasName() && isReachable(directory.parent)));
  }
}
