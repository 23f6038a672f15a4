package org.evencast.server.intake;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.evencast.common.files.Disk;
import org.evencast.common.files.Durability;
import org.evencast.common.files.Utf8Paths;
import org.evencast.server.inbox.FileVersion;
import org.evencast.server.inbox.WatchedInbox;
import org.evencast.wire.Sha256;
import org.evencast.wire.WireException;
import org.evencast.wire.WireReader;
import org.evencast.wire.WireWriter;
import org.jspecify.annotations.Nullable;

/**
 * A file that a node has read, and that stays in its inbox until the cluster has it. Its producer
 * may write a new version meanwhile, which must not be removed in its place.
 */
record InboxOriginal(
    String name, long inode, long size, long modifiedNs, long changedNs, Sha256 hash) {
  static InboxOriginal of(String name, FileVersion version, Sha256 hash) {
    return new InboxOriginal(
        name,
        version.inode(),
        version.size(),
        nanos(version.modified()),
        nanos(version.changed()),
        hash);
  }

  static byte[] encode(List<InboxOriginal> files) {
    WireWriter out = new WireWriter();
    for (InboxOriginal file : files) {
      out.text(file.name)
          .signed(file.inode)
          .number(file.size)
          .signed(file.modifiedNs)
          .signed(file.changedNs)
          .counted(file.hash.bytes());
    }
    return out.toBytes();
  }

  static List<InboxOriginal> decode(byte[] bytes) {
    List<InboxOriginal> files = new ArrayList<>();
    try {
      for (WireReader in = new WireReader(bytes); in.hasMore(); ) {
        files.add(
            new InboxOriginal(
                in.text(),
                in.signed(),
                in.number(),
                in.signed(),
                in.signed(),
                Sha256.of(in.counted().rest())));
      }
    } catch (WireException e) {
      throw new IllegalStateException("a claim in the database is damaged", e);
    }
    return files;
  }

  /**
   * Removes those of a claim's files that are still as they were, so that a power cut will not undo
   * it. After an error or a crash it may be called again.
   */
  static void removeAll(WatchedInbox inbox, long claim, List<InboxOriginal> files)
      throws IOException {
    Set<Path> directories = new LinkedHashSet<>();
    IOException failure = null;
    for (int i = 0; i < files.size(); i++) {
      Path path = Utf8Paths.resolve(inbox.directory(), files.get(i).name);
      try {
        files
            .get(i)
            .remove(inbox, path, path.resolveSibling(TakenFiles.HIDDEN_PREFIX + claim + "-" + i));
        directories.add(requireNonNull(path.getParent()));
      } catch (IOException e) {
        failure = e;
      }
    }
    directories.removeIf(Files::notExists);
    Durability.flushAll(directories);
    if (failure != null) {
      throw failure;
    }
  }

  /**
   * Only a rename takes exactly one version of a name, so the file is looked at again after one.
   */
  private void remove(WatchedInbox inbox, Path path, Path aside) throws IOException {
    if (look(aside) == null) {
      if (!isAt(path, false)) {
        return;
      }
      requireNoWriter(inbox, path);
      Files.move(path, aside, ATOMIC_MOVE);
    }
    if (isAt(aside, true) && !inbox.isBeingWritten(aside)) {
      Files.delete(aside);
    } else if (!Disk.of(aside).renameUnlessTaken(aside, path)) {
      if (look(path) == null) {
        Files.move(aside, path, ATOMIC_MOVE);
      } else {
        Files.delete(aside); // Its producer has replaced it once more.
      }
    }
  }

  /** A file that was only touched, or given another owner, is still the same. */
  private boolean isAt(Path path, boolean renamed) throws IOException {
    FileVersion now = look(path);
    if (now == null
        || now.kind() != FileVersion.Kind.FILE
        || now.inode() != inode
        || now.size() != size) {
      return false;
    }
    return (nanos(now.modified()) == modifiedNs && (renamed || nanos(now.changed()) == changedNs))
        || Sealer.seal(0, name, path, null, () -> false).hash().equals(hash);
  }

  static void requireNoWriter(WatchedInbox inbox, Path path) throws IOException {
    if (inbox.isBeingWritten(path)) {
      throw new FileSystemException(path.toString(), null, WatchedInbox.BEING_WRITTEN);
    }
  }

  /** Null if there is no such file. */
  static @Nullable FileVersion look(Path path) throws IOException {
    try {
      return FileVersion.of(path);
    } catch (NoSuchFileException e) {
      return null;
    }
  }

  private static long nanos(Instant time) {
    return FileTime.from(time).to(TimeUnit.NANOSECONDS);
  }
}
