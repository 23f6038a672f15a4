package org.evencast.client.handoff;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystem;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import org.evencast.client.ledger.PathText;
import org.evencast.client.staging.Mounts;
import org.evencast.common.bucket.Bucket;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.net.OutageException;
import org.evencast.wire.Sha256;
import org.jspecify.annotations.Nullable;

/** Reads a delivered file, and fails rather than give the last byte of one that has changed. */
final class DeliveredContent implements Bucket.Source, AutoCloseable {
  private static final int BUFFER_BYTES = 128 << 10;

  /** Something has removed, replaced or changed the file. */
  static final class GoneException extends IOException {
    private static final long serialVersionUID = 1;

    GoneException() {
      super("the file was removed or changed after its delivery");
    }
  }

  private final OwedFile file;
  private final Path path;
  private final Mounts mounts;
  private final @Nullable String identity;
  private final FileChannel channel;

  DeliveredContent(OwedFile file, FileSystem files, Mounts mounts) throws IOException {
    this.file = file;
    this.mounts = mounts;
    path = PathText.toPath(files, file.path());
    try {
      identity = file.identity() != null ? file.identity() : currentIdentity();
      requireUnchanged();
      channel = FileChannel.open(path, StandardOpenOption.READ);
    } catch (IOException e) {
      throw explain(e);
    }
  }

  /** A file on a disk that is not mounted is only out of sight, so it waits. */
  static void requireMounted(Mounts mounts, Path path) throws OutageException {
    try {
      mounts.require(path);
    } catch (IOException e) {
      throw new OutageException(String.valueOf(e.getMessage()), e);
    }
  }

  Sha256 sha256() throws IOException {
    MessageDigest digest = Sha256.newDigest();
    byte[] buffer = new byte[(int) Math.min(BUFFER_BYTES, file.size())];
    for (long offset = 0; offset < file.size(); offset += buffer.length) {
      int length = (int) Math.min(buffer.length, file.size() - offset);
      read(offset, buffer, 0, length);
      digest.update(buffer, 0, length);
    }
    return Sha256.of(digest.digest());
  }

  @Override
  public void read(long offset, byte[] buffer, int at, int length) throws IOException {
    try {
      ByteBuffer into = ByteBuffer.wrap(buffer, at, length);
      while (into.hasRemaining()) {
        if (channel.read(into, offset + into.position() - at) < 0) {
          throw new GoneException();
        }
      }
      if (offset + length == file.size()) {
        requireUnchanged();
      }
    } catch (IOException e) {
      throw explain(e);
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  private @Nullable String currentIdentity() throws IOException {
    return DestinationRetention.identity(path, file.size());
  }

  private void requireUnchanged() throws IOException {
    if (identity == null || !identity.equals(currentIdentity())) {
      throw new GoneException();
    }
  }

  private IOException explain(IOException failure) throws OutageException {
    requireMounted(mounts, path);
    return failure instanceof GoneException || failure instanceof NoSuchFileException
        ? new GoneException()
        : new IOException("cannot read " + DiskErrors.describe(path, failure), failure);
  }
}
