package org.evencast.server.store;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.evencast.common.bucket.Bucket;
import org.evencast.server.queue.SealedObject;

/** The bytes of one object. It holds no file open, so that a released object frees its space. */
public final class StoredContent {
  /** The file is there, and is not what was stored. */
  static final class ChangedException extends FileSystemException {
    private static final long serialVersionUID = 1;

    ChangedException(Path file) {
      super(file.toString(), null, "its size has changed since it was queued");
    }
  }

  private final SealedObject object;
  private final ContentStore store;

  StoredContent(SealedObject object, ContentStore store) {
    this.object = object;
    this.store = store;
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
    try (ContentStore.Reader reader = open()) {
      reader.read(offset, buffer, length);
    }
  }

  /** For copying it elsewhere. */
  public Bucket.Source asSource() {
    return (offset, buffer, at, length) -> {
      byte[] piece = new byte[length];
      read(offset, piece, length);
      System.arraycopy(piece, 0, buffer, at, length);
    };
  }

  /** For several reads in a row. */
  public ContentStore.Reader open() throws IOException {
    return object.liesInRow()
        ? (offset, buffer, length) ->
            System.arraycopy(requireNonNull(object.index()), (int) offset, buffer, 0, length)
        : store.open(object);
  }

  /** Whether it has content of its own, which retention removes. */
  public boolean liesInStore() {
    return object.source() == null && !object.liesInRow();
  }

  /** Whether the store says for certain that it does not have it. */
  boolean isAbsent() {
    try {
      read(0, new byte[0], 0);
      return false;
    } catch (IOException e) {
      return e instanceof NoSuchFileException;
    }
  }
}
