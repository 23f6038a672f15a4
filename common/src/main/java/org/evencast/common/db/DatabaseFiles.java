package org.evencast.common.db;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import org.evencast.common.files.Disk;
import org.evencast.common.files.Durability;
import org.jspecify.annotations.Nullable;

/** A database's files, handled without SQLite, which may write to any that it opens. */
record DatabaseFiles(Disk disk, Path file) {
  private static final byte[] MAGIC = "SQLite format 3\0".getBytes(US_ASCII);
  private static final int HEADER_BYTES = 100;
  private static final int USER_VERSION_AT = 60;
  private static final int APPLICATION_ID_AT = 68;
  private static final int LOG_HEADER_BYTES = 32;
  private static final int FRAME_HEADER_BYTES = 24;

  /** Whose database it is, and which version of their schema it has. */
  record Identity(int applicationId, int version) {
    /** Returns why this program must leave the database alone, or null. */
    @Nullable String refusal(Path file, Schema schema) {
      if (applicationId != schema.applicationId() && (applicationId != 0 || version != 0)) {
        return "The database %s belongs to another kind of program; set another 'state'"
            .formatted(file);
      }
      if (version > schema.version()) {
        return ("The database %s is from a newer version of Evencast (format %d; this one reads up"
                + " to %d) and was left untouched; upgrade, or set another 'state'")
            .formatted(file, version, schema.version());
      }
      return null;
    }
  }

  static DatabaseFiles of(Path path) {
    Disk disk = Disk.of(path);
    return new DatabaseFiles(disk, disk.databaseFile(path.toAbsolutePath()));
  }

  Path log() {
    return sibling("-wal");
  }

  Path setAsideFile() {
    return sibling(".damaged");
  }

  /** Exists once damage was met in use: the check at start does not find every kind. */
  Path damageMark() {
    return sibling(".rebuild");
  }

  /** True only after a crash while the file was being created, which a writer must undo. */
  boolean hasRollbackJournal() {
    return Files.exists(sibling("-journal"));
  }

  long logBytes() {
    return log().toFile().length();
  }

  /** Reads the latest committed header (https://sqlite.org/fileformat2.html), if there is one. */
  @Nullable Identity identity() throws IOException {
    Identity logged = Files.exists(log()) ? identityInLog() : null;
    if (logged != null || !Files.exists(file)) {
      return logged;
    }
    try (InputStream in = Files.newInputStream(file)) {
      return parse(in.readNBytes(HEADER_BYTES));
    }
  }

  private @Nullable Identity identityInLog() throws IOException {
    try (InputStream in = Files.newInputStream(log())) {
      ByteBuffer header = ByteBuffer.wrap(in.readNBytes(LOG_HEADER_BYTES));
      if (header.limit() < LOG_HEADER_BYTES || header.getInt(8) < 512 || header.getInt(8) > 65536) {
        return null;
      }
      long salts = header.getLong(16);
      byte[] bytes = new byte[FRAME_HEADER_BYTES + header.getInt(8)];
      ByteBuffer frame = ByteBuffer.wrap(bytes);
      Identity latest = null;
      Identity committed = null;
      while (in.readNBytes(bytes, 0, bytes.length) == bytes.length && frame.getLong(8) == salts) {
        boolean firstPage = frame.getInt(0) == 1;
        if (firstPage) {
          latest = parse(Arrays.copyOfRange(bytes, FRAME_HEADER_BYTES, bytes.length));
        }
        boolean endsTransaction = frame.getInt(4) != 0;
        if (endsTransaction) {
          committed = latest;
        }
      }
      return committed;
    }
  }

  private static @Nullable Identity parse(byte[] page) {
    if (page.length < HEADER_BYTES
        || !Arrays.equals(page, 0, MAGIC.length, MAGIC, 0, MAGIC.length)) {
      return null;
    }
    ByteBuffer header = ByteBuffer.wrap(page);
    return new Identity(header.getInt(APPLICATION_ID_AT), header.getInt(USER_VERSION_AT));
  }

  /** Moves the database and its log out of the way, over any set aside before. */
  void setAside() throws IOException {
    Path oldLog = sibling(".damaged-wal");
    Files.deleteIfExists(oldLog);
    Files.deleteIfExists(sibling(".damaged-shm"));
    Files.deleteIfExists(sibling("-shm"));
    if (Files.exists(log())) {
      Files.move(log(), oldLog);
    }
    if (Files.exists(file)) {
      Files.move(file, setAsideFile(), StandardCopyOption.ATOMIC_MOVE);
    }
    Files.deleteIfExists(damageMark());
    Durability.flushDirectory(file.resolveSibling("."));
  }

  private Path sibling(String suffix) {
    return file.resolveSibling(file.getFileName() + suffix);
  }
}
