package org.evencast.server.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.evencast.server.queue.SealedObject;

/** The open file of an object on a disk. */
final class StoredFile implements ContentStore.Reader {
  private final SealedObject object;
  private final Path file;
  private final FileChannel channel;

  StoredFile(SealedObject object, Path file) throws IOException {
    this.object = object;
    this.file = file;
    channel = FileChannel.open(file, READ, NOFOLLOW_LINKS);
  }

  @Override
  public void read(long offset, byte[] buffer, int length) throws IOException {
    ByteBuffer into = ByteBuffer.wrap(buffer, 0, length);
    // In the store, a frame is followed by its description.
    boolean whole =
        object.isCompressed() ? channel.size() > object.size() : channel.size() == object.size();
    while (whole && into.hasRemaining()) {
      whole = channel.read(into, offset + into.position()) >= 0;
    }
    if (!whole) {
      throw new StoredContent.ChangedException(file);
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
