package org.evencast.server.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;
import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.evencast.server.queue.SealedObject;
import org.jspecify.annotations.Nullable;

/** The bytes of one object. It holds no file open, so that a released object frees its space. */
public final class StoredContent {
  /** The file is there, and is not what was stored. */
  private static final class ChangedException extends IOException {
    private static final long serialVersionUID = 1;

    ChangedException() {
      super("its size has changed since it was queued");
    }
  }

  private final SealedObject object;
  private final Path file;

  StoredContent(SealedObject object, Path file) {
    this.object = object;
    this.file = file;
  }

  public Path file() {
    return file;
  }

  /**
   * Whether an error of {@link #read} shows that the content is gone, so that waiting will not
   * help.
   */
  public static boolean isGone(IOException error) {
    return error instanceof NoSuchFileException || error instanceof ChangedException;
  }

  /** Reads a range into the start of the buffer. */
  public void read(long offset, byte[] buffer, int length) throws IOException {
    try (Reader reader = open()) {
      reader.read(offset, buffer, length);
    }
  }

  /** For several reads in a row. */
  public Reader open() throws IOException {
    return new Reader(isOnlyNames() ? null : FileChannel.open(file, READ, NOFOLLOW_LINKS));
  }

  /** Whether its file is one that retention removes. */
  boolean liesInStore() {
    return object.source() == null && !isOnlyNames();
  }

  /** The names of expired files are all there is to their bundle, so it has no file. */
  private boolean isOnlyNames() {
    byte[] index = object.index();
    return index != null && !object.isCompressed() && index.length == object.size();
  }

  /** The content, with its file open if it has one. */
  public final class Reader implements Closeable {
    private final @Nullable FileChannel channel;

    private Reader(@Nullable FileChannel channel) {
      this.channel = channel;
    }

    /** Reads a range into the start of the buffer. */
    public void read(long offset, byte[] buffer, int length) throws IOException {
      if (channel == null) {
        System.arraycopy(requireNonNull(object.index()), (int) offset, buffer, 0, length);
        return;
      }
      ByteBuffer into = ByteBuffer.wrap(buffer, 0, length);
      // In the store, a frame is followed by its description.
      boolean whole =
          object.isCompressed() ? channel.size() > object.size() : channel.size() == object.size();
      while (whole && into.hasRemaining()) {
        whole = channel.read(into, offset + into.position()) >= 0;
      }
      if (!whole) {
        throw new ChangedException();
      }
    }

    @Override
    public void close() throws IOException {
      if (channel != null) {
        channel.close();
      }
    }
  }
}
