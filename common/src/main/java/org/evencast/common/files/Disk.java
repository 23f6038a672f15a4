package org.evencast.common.files;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/**
 * The calls on files that the JDK lacks. A {@link FileSystem} that is not the machine's own, such
 * as the simulator's, implements them itself.
 */
public interface Disk {
  /** The disk that holds the path. */
  static Disk of(Path path) {
    return path.getFileSystem() instanceof Disk disk ? disk : SystemDisk.INSTANCE;
  }

  /**
   * Whether this host's kernel has the filesystem to itself. Elsewhere, as on NFS and FUSE, events
   * and leases miss writers.
   */
  boolean isLocal(Path directory);

  /** Flushes the whole filesystem that holds the directory. False if it cannot, or if it failed. */
  boolean flushFilesystem(Path directory);

  /**
   * Starts writing a range of a growing file, so that its final flush is short. This is a hint that
   * promises nothing; it waits only when the device's queue is full.
   */
  void startWriteBack(Path file, long offset, long length);

  /** Throws if the process is short of descriptors or memory, which says nothing of the file. */
  Lease lease(Path file) throws IOException;

  /**
   * Reads a file of up to 64 kB under a lease, with one descriptor for both.
   *
   * @param size how long the file should be
   * @return false if it has a writer, has another size or cannot be read in this way
   */
  boolean readLeased(Path file, byte[] target, int offset, int size);

  /** Makes an NFS client ask its server about a file, and not answer from its cache. */
  void revalidate(Path file);

  /** When a file was made, which JDK 17 does not tell; null if its filesystem keeps no record. */
  @Nullable Instant birthTime(Path path);

  /** Removes an empty directory and nothing else. The JDK would unlink a file in its place. */
  boolean removeEmptyDirectory(Path directory);

  /** Renames a file. False if the name is taken, and also where the filesystem cannot tell. */
  boolean renameUnlessTaken(Path from, Path to);

  /** Where SQLite, which does its own I/O, finds the database that has this path. */
  Path databaseFile(Path file);

  /** Connects to a database that {@link #databaseFile} has named. */
  Connection connect(Path databaseFile, String uriQuery, SQLiteConfig config) throws SQLException;
}
